"""From a raw message to the words that may be stored."""

import re
from collections.abc import Sequence
from functools import lru_cache

from bot.text.markup import LINE_MARK, QUOTE_MARK, TAG
from bot.text.numbers import suspects, without_numbers
from bot.text.redaction import SHORTEST_KEY, may_hold_address, public_parts
from bot.text.rendering import render
from bot.text.words import chunks, join, pieces, split, without_controls

DEFAULT_PREFIXES: tuple[str, ...] = (
    *("!", "?", ".", ",", ";", "$", "%", "&", "+", "-", "=", "/", "~"),
    *("!!", ";;", "k!", "m!", "p!", "s!", "t!"),
)
LONGEST_WORD = 100
_MOST_PASSES = 6

_COMMAND_WORD = r"(?:[^\W\d_]|\d[^\W\d_]{4})[\w-]*+"  # "play", "p", "8ball"; not "5k"
_TYPED_COMMAND = rf"{_COMMAND_WORD}(?!\S)"
_POSSIBLE_COMMAND = rf" *{_COMMAND_WORD}[.,:;!?]*(?!\S)"

# Escapes and inline code are matched only to be kept: a "||" in them opens no spoiler, and
# pairing it with the next one would lay a real spoiler bare.
_HIDDEN = re.compile(r"```.*?(?:```|\Z)|\|\|.+?\|\||(\\[\\|`]|``.+?``|`[^`]+`)", re.DOTALL)
_GAP = r"[^\S\n]"
_LINE_START = re.compile(
    rf"^{_GAP}*+(?:(?:{LINE_MARK}{_GAP}++(?=\S))*(?:>>>\s(?s:.*)|{QUOTE_MARK}(?!\S).*)"
    rf"|(?:{LINE_MARK}{_GAP}++(?=\S))+)",
    re.MULTILINE,
)
_MASKED_LINK = re.compile(r"\[([^\[\]]*+)\]\(\s*+<?\w+://(?:[^()]|\([^()]*+\))*\)")

# Translating bytes is the quickest test for control characters and long chunks at once: a space
# stays, the rest of printable ASCII becomes "x", and anything else a byte outside ASCII.
_SHAPE = b"\xff" * 32 + b" " + b"x" * 94 + b"\xff" * 129
_LONG_RUN = b"x" * SHORTEST_KEY


def learnable(texts: Sequence[str], prefixes: Sequence[str]) -> list[list[str]]:
    """Each message's words, less all that is never stored; none for another bot's command."""
    return [lines.split("\n") if lines else [] for lines in _on_lines(texts, prefixes)]


def storable(texts: Sequence[str], prefixes: Sequence[str] | None) -> list[str]:
    """The same less private numbers, with a word on each line.

    `prefixes` is `None` for one of our own exports, which comes back as it was stored.
    """
    lines = _on_lines(texts, prefixes or ())
    if prefixes is not None:
        for n in suspects(list(map(str.encode, lines))):
            lines[n] = without_numbers(lines[n])
    return lines


def _on_lines(texts: Sequence[str], prefixes: Sequence[str]) -> list[str]:
    command = _prefix_pattern(tuple(prefixes), _TYPED_COMMAND).match
    return [
        "" if command(text) else _parted(text) if _is_plain(text) else "\n".join(_cleaned(text))
        for text in texts
    ]


def is_command(text: str, prefixes: Sequence[str]) -> bool:
    return bool(_prefix_pattern(tuple(prefixes), _TYPED_COMMAND).match(text))


def _parted(text: str) -> str:
    return "\n".join(text.split()) if "  " in text else text.strip().replace(" ", "\n")


def without_command(text: str, prefixes: Sequence[str]) -> str:
    """A text to post, less any start that another bot could take for its prefix."""
    pattern = _prefix_pattern((*prefixes, *DEFAULT_PREFIXES), _POSSIBLE_COMMAND)
    while prefix := pattern.match(text):
        text = render(split(text[prefix.end() :]))
    return text


@lru_cache(maxsize=512)
def _prefix_pattern(prefixes: tuple[str, ...], command: str) -> re.Pattern[str]:
    # A prefix that is itself a word needs a space after it, or "k" would swallow "kind words".
    starts = [re.escape(p) + (" +" if p[-1].isalnum() else "") for p in prefixes if p.strip()]
    return re.compile(rf"\s*+(?:{'|'.join(starts) or '(?!)'})(?={command})", re.IGNORECASE)


def _is_plain(text: str) -> bool:
    """Whether splitting at spaces is all that a message needs, as it is for nine in ten.

    Looking for one character is many times quicker than any other search, so that goes first.
    """
    if not text.isascii() or "://" in text:
        return False
    shape = text.encode().translate(_SHAPE)
    return shape.isascii() and not (
        shape.find(_LONG_RUN) >= 0
        or ("." in text and may_hold_address(text))
        or ("<" in text and TAG.search(text))
        or ("|" in text and "||" in text)
        or ("`" in text and "```" in text)
        or (text < "@" and _LINE_START.match(text))  # line marks sort before "@" and letters
    )


def _cleaned(text: str) -> list[str]:
    """Clean until nothing changes, so that an exported message imports as the same words.

    A removal can uncover more to remove, as when a link stood before a "> ". Only a message built
    to do so goes on for long, and that one is not worth learning.
    """
    for _ in range(_MOST_PASSES):
        words = _storable_words(without_blocks(without_controls(text)))
        before, text = text, join(words)
        if text == before or _is_plain(text):
            return words
    return []


def without_blocks(text: str) -> str:
    """Less its spoilers, code blocks, quoted lines and the addresses of masked links."""
    if "||" in text or "```" in text:
        text = _HIDDEN.sub(lambda found: found[1] or " ", text)
    if "\n" in text or _LINE_START.match(text):
        text = _LINE_START.sub("", text)
    if "](" in text:
        text = _MASKED_LINK.sub(r"\1", text)
    return text


def _storable_words(text: str) -> list[str]:
    words = []
    for chunk in chunks(text):
        if chunk.isascii() and not (
            len(chunk) >= SHORTEST_KEY or "." in chunk or "/" in chunk or "<" in chunk
        ):
            words.append(chunk)
            continue
        for part in public_parts(chunk):
            found = pieces(part)
            if len(part) <= LONGEST_WORD or max(map(len, found)) <= LONGEST_WORD:
                words += found
    return words
