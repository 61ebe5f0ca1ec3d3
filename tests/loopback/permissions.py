"""What a member may do in a channel, worked out as Discord's documentation describes."""

from discord import PermissionOverwrite, Permissions


def permissions_in(channel, member):
    guild = channel.guild
    bits = guild.everyone.permissions.value
    for role in member.roles:
        bits |= role.permissions.value
    if member is guild.owner or Permissions(bits).administrator:
        return Permissions.all()
    for layer in ([guild.everyone], member.roles, [member]):
        allowed = denied = 0
        for target in layer:
            allow, deny = channel.overwrites.get(target, (0, 0))
            allowed |= allow
            denied |= deny
        bits = bits & ~denied | allowed
    permissions = Permissions(bits)
    return permissions if permissions.view_channel else Permissions.none()


def amended(overwrite, changes):
    """An (allow, deny) pair of bit sets with some permissions set to True, False or None."""
    result = PermissionOverwrite.from_pair(*map(Permissions, overwrite))
    result.update(**changes)
    allow, deny = result.pair()
    return allow.value, deny.value
