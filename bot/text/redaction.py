"""Links, e-mail addresses and keys: what must never be repeated, even from a public channel."""

import re
import string

from bot.text.markup import TAG

SHORTEST_KEY = 20

# Each pattern starts only where its run of characters starts, which keeps the search linear.
_MAILBOX = r"[a-z0-9_.+%\u00c0-\u052f-]"
_EMAIL = re.compile(
    rf"(?:mailto:)?(?<!{_MAILBOX}){_MAILBOX}++@(?:[\w-]+\.)+[a-z\u00c0-\u052f]{{2,}}", re.IGNORECASE
)
# With no scheme, only a well-known ending tells "youtu.be/x" from "node.js/react".
_ENDINGS = (
    "com|org|net|edu|gov|info|io|gg|gift|new|co|me|be|ly|li|gl|gd|tv|to|cc|ai|app|dev|xyz|link"
    "|site|eu|us|uk|ca|au|de|fr|es|it|nl|no|se|ru|ua|br|in|jp|cn|kr"
)
_LINK = re.compile(
    rf"(?<![a-z0-9.-])(?:[a-z0-9.-]*+://|[a-z0-9.-]*\.(?:{_ENDINGS})(?::[0-9]+)?/).*"
    r"|(?<![a-z0-9])www\.\w.*",
    re.IGNORECASE,
)
_ADDRESS_HINT = re.compile(r"\.(?:(?<=[wW]{3}\.)|[A-Za-z]{2,4}+(?::[0-9]+)?/)")
_AT = re.compile(r"@(?<=\S@)")
_RUN = re.compile(rf"[A-Za-z0-9_+/=.-]{{{SHORTEST_KEY},}}")
_TAG_OR_RUN = re.compile(rf"{TAG.pattern}|(?P<run>{_RUN.pattern})")
_KNOWN_KEY = re.compile(r"\b(?:[sr]k[-_]|gh[opsur]_|github_pat_|xox.-|A[KS]IA|AIza|eyJ)|\d{20}")
_DIGIT_MEETS_LETTER = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def may_hold_address(text: str) -> bool:
    """A quick test that every e-mail address passes, and every link that has no scheme."""
    return _ADDRESS_HINT.search(text) is not None or ("@" in text and _AT.search(text) is not None)


def public_parts(chunk: str) -> list[str]:
    """What is left of a chunk of text without the private things and their punctuation."""
    if chunk.startswith(("https://", "http://")):  # by far the commonest case
        return []
    left = chunk
    if "://" in left or may_hold_address(left):
        left = _LINK.sub("\n", left)
        left = _EMAIL.sub("\n", left) if "@" in left else left
    if len(left) >= SHORTEST_KEY and _RUN.search(left):
        left = _TAG_OR_RUN.sub(_unless_key, left)
    if left == chunk:
        return [chunk]
    return [part for part in left.split("\n") if part.strip(string.punctuation)]


def _unless_key(found: re.Match[str]) -> str:
    return "\n" if found["run"] and _is_key(found["run"]) else found[0]


def _is_key(run: str) -> bool:
    """Random characters change case and kind far more often than a path or a camelCaseName."""
    return (
        _KNOWN_KEY.search(run) is not None
        or len(_DIGIT_MEETS_LETTER.findall(run)) >= 4
        or len(_SYLLABLE.findall(run)) > len(run) / 3.5
    )
