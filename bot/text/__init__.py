"""Discord markup to words, and words back to a message, in any language."""

from bot.text.blocklist import Blocklist
from bot.text.cleaning import DEFAULT_PREFIXES, learnable, storable, without_command
from bot.text.endings import Ending, ending
from bot.text.keys import fold, folded, is_word, letters
from bot.text.numbers import without_numbers
from bot.text.prose import sentences, unwrapped
from bot.text.rendering import render
from bot.text.words import join, split

__all__ = [
    "DEFAULT_PREFIXES",
    "Blocklist",
    "Ending",
    "ending",
    "fold",
    "folded",
    "is_word",
    "join",
    "learnable",
    "letters",
    "render",
    "sentences",
    "split",
    "storable",
    "unwrapped",
    "without_command",
    "without_numbers",
]
