"""The errors that a person can fix. Each message names the cause and the fix."""


class UserError(Exception):
    """Shown as it is to whoever ran the command."""


class HostError(UserError):
    """A fault in the configuration, token or database, which only the host can fix."""


class UnavailableError(HostError):
    """The database is locked or the disk is full. It may pass, so a running bot tries again."""
