"""The ways in which Discord says no."""


class ApiError(Exception):
    """An error response to the bot, as an HTTP status and one of Discord's JSON codes."""

    def __init__(self, status, code, message):
        super().__init__(message)
        self.status = status
        self.body = {"code": code, "message": message}


class ViolationError(ApiError):
    """A request that a correct bot never makes. It is refused, and it fails the test."""

    def __init__(self, message, status=400, code=50035):
        super().__init__(status, code, message)


class NotOfferedError(AssertionError):
    """Discord's client would not let a member do this, so the bot never hears of it."""


class UnansweredError(AssertionError):
    """The member saw "The application did not respond", or a bot that thinks for ever."""


def permitted(condition):
    if not condition:
        raise ApiError(403, 50013, "Missing Permissions")
