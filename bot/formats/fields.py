"""The ids and times in a file's records, and what is wrong with one, said without quoting it."""

import re
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import msgspec

MAX_ID = 2**63 - 1
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

if TYPE_CHECKING:
    Id = int | None
    SignedId = int | None
else:
    # Records are decoded with strict=False, which reads "123" as a number in C. That mode would
    # also take 123.0 for an integer, unless floats have a branch of their own, which none passes.
    _NoFloat = Annotated[float, msgspec.Meta(gt=0, lt=0)]
    Id = Annotated[int, msgspec.Meta(ge=0, le=MAX_ID)] | _NoFloat | None
    SignedId = Annotated[int, msgspec.Meta(ge=-MAX_ID, le=MAX_ID)] | _NoFloat | None


def parse_id(digits: str) -> int | None:
    """The id that `digits` spells, if it is one."""
    if re.fullmatch("[0-9]{1,19}", digits) and int(digits) <= MAX_ID:
        return int(digits)
    return None


def parse_time(text: str) -> int:
    """Unix milliseconds for an ISO time with seconds and an offset; zero for anything vaguer."""
    try:
        time: datetime = msgspec.convert(text, datetime)
    except (msgspec.ValidationError, UnicodeError):
        return 0
    return max(0, (time - _EPOCH) // timedelta(milliseconds=1)) if time.tzinfo else 0


def explain(error: msgspec.ValidationError) -> str:
    """The cause in our own words: the library's can quote the value."""
    if missing := re.match(r"Object missing required field `(\w+)`", str(error)):
        return f'"{missing[1]}" is missing.'
    field = re.search(r"at `\$\.([\w.\[\]]+)`$", str(error))
    if not field:
        return "this is not the kind of JSON value that the format has here."
    if field[1].lower().endswith("id"):
        return f'"{field[1]}" must be a whole number below 2^63, with no decimal point or exponent.'
    return f'"{field[1]}" has the wrong kind of value.'
