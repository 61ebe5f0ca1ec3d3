"""Walks with few joints, since each is a chance to lose the grammar or the subject.

A walk either *crosses* from the head of one real message to the tail of another, at a phrase that
they share, or makes *detours*: it leaves a message for a single word and comes back. Every step is
an edge of the chain. Thousands of walks are weighed at once, as arrays.

A score estimates the log of the odds that a walk passes for real, give or take a constant. Its
weights were fitted to model-labelled messages, and know no language.
"""

from bot.speech.splicing.inventing import invent
from bot.speech.splicing.passages import Passage, passages_with
from bot.speech.splicing.remaking import remake
from bot.speech.splicing.sampling import EvenWalker
from bot.speech.splicing.splice import Splice
from bot.speech.splicing.wishes import SHORTEST

__all__ = ["SHORTEST", "EvenWalker", "Passage", "Splice", "invent", "passages_with", "remake"]
