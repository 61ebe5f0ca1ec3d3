"""The server that most admins have, in which the audience rule must not get in the way."""


class UsualServer:
    """All is hidden from @everyone. #general feeds #bot-commands, but not #staff.

    Verified members see #general and #bot-commands, and Staff sees #staff. Muted members cannot
    send. A music bot is allowed in #bot-commands and denied in #general. Our bot sees all three.
    """

    def __init__(self, discord, name="The usual server"):
        self.guild = guild = discord.add_guild(name, joined=False)
        guild.everyone.edit(view_channel=False)
        self.verified = guild.add_role("Verified")
        self.muted = guild.add_role("Muted")
        self.staff_role = guild.add_role("Staff", manage_guild=True, manage_messages=True)

        self.admin = guild.add_member("admin", self.verified, self.staff_role)
        self.alice = guild.add_member("alice", self.verified)
        self.bob = guild.add_member("bob", self.verified)
        self.music_bot = guild.add_member("Music", bot=True)
        self.me = guild.me

        members = [self.verified, self.me.role]
        self.general = guild.add_channel("general", only=members)
        self.bot_commands = guild.add_channel("bot-commands", only=[*members, self.music_bot.role])
        self.staff = guild.add_channel("staff", only=[self.staff_role, self.me.role])
        self.general.overwrite(self.music_bot.role, view_channel=False)
        for channel in guild.channels:
            channel.overwrite(self.muted, send_messages=False)
        guild.system_channel = self.general
        guild.join()
