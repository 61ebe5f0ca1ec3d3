"""How likely a joint at a shared phrase is to go unnoticed.

Outside that phrase there are four pieces: the head and the tail that are kept, and the two that are
dropped. A joint holds if the phrase plays one part in both messages, which is likelier the longer
and rarer it is, and the more a kept piece is like the dropped one whose place it takes.
"""

from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.chain.arrays import Floats
from bot.chain.index import Index
from bot.chain.lexicon import BOUNDARY
from bot.chain.originality import NEAR_COPY
from bot.speech.splicing.crossings import Joints, Table
from bot.speech.splicing.cuts import HEAD, TAIL
from bot.speech.splicing.habits import COMMON
from bot.speech.splicing.likeness import AFTER, BEFORE, likeness
from bot.text import Ending

WEIGHTS = {
    "length": -0.2,
    "one word shared": -0.2,
    "two words shared": -0.15,
    "surprise of the phrase": 1.15,
    "surprise beside the phrase": 0.1,
    "rarity of the head": -0.5,
    "rarity exchanged": -0.11,
    "length of the head": -0.45,
    "heads differ in length": -0.15,
    "heads share words": 0.65,
    "tails share words": 0.9,
    "heads open alike": 0.22,
    "head opens messages": 0.3,
    "head was a whole message": -0.25,
    "head ends a clause": 0.35,
    "clause leads into a whole message": 0.4,
    "dropped head ends a clause": -0.3,
    "both pause after the phrase": 0.7,
    "one pauses after the phrase": -0.8,
    "one is a question": -0.9,
    "says a word twice": -1.3,
    "brackets": -0.6,
    "one conversation": 0.35,
    "nearly a copy": -3.0,  # not fitted: these pass all too well
}
_LIKENESS = 1.0
_USUAL_LIKENESS = 0.25

_HEAD, _OLD_TAIL, _OLD_HEAD, _TAIL = range(4)
_PIECES = np.arange(4)[:, None]


def weigh(table: Table, joints: Joints) -> Floats:
    found = traits(table, joints)
    scores: Floats = np.array([*WEIGHTS.values()]) @ np.array(
        [found[it] for it in WEIGHTS], np.float32
    )
    return scores


def compare(table: Table, joints: Joints, voice: Index, rng: Random) -> Floats:
    """More for the score, which costs too much to work out for any but the best joints.

    The words next to the phrase should be like the ones that they replace, in the company that they
    keep on the phrase's side. So should the first word, on both sides.
    """
    cuts, (heads, tails, shared, _) = table.cuts, joints
    keys, (back, ahead) = cuts.keys, shared.T
    openers = keys[np.arange(len(keys)), HEAD, np.minimum(cuts.sizes[:, HEAD], keys.shape[2]) - 1]
    kept = np.concatenate((keys[heads, HEAD, back], keys[tails, TAIL, ahead], openers[heads]))
    dropped = np.concatenate((keys[tails, HEAD, back], keys[heads, TAIL, ahead], openers[tails]))
    alike = likeness(voice, kept, dropped, rng) - _USUAL_LIKENESS
    before, after, first = alike.reshape(3, -1, 2)
    scores: Floats = _LIKENESS * (before[:, AFTER] + after[:, BEFORE] + first.mean(axis=1))
    return scores


def traits(table: Table, joints: Joints) -> dict[str, NDArray[Any]]:
    cuts, ones = table.cuts, table.ones
    each, width = np.arange(len(joints.heads)), len(ones)
    sides = 2 * np.array((joints.heads, joints.heads, joints.tails, joints.tails)) + _PIECES % 2
    keys = cuts.keys.reshape(-1, width).take(sides, axis=0)
    endings = cuts.endings.reshape(-1, width).take(sides, axis=0)
    surprise = table.surprise.reshape(-1, width).take(sides, axis=0)
    sizes = cuts.sizes.take(sides)

    shared = joints.shared.T[[0, 1, 0, 1]]
    overlap, own_size = shared[_HEAD] + shared[_TAIL], sizes - shared
    is_own = np.arange(width) >= shared[:, :, None]
    own = (keys * is_own).astype(np.int32)
    nearest, farthest = (_PIECES, each, shared), (_PIECES, each, np.minimum(sizes, width) - 1)

    rarity = np.sqrt((np.maximum(surprise - COMMON, 0) * is_own) @ ones)
    log_size = np.log1p(np.minimum(own_size, 20))
    opener = keys[farthest]
    is_question = (endings == Ending.QUESTION) @ ones > 0
    has_bracket = (endings == Ending.CLOSING) @ ones > 0
    ends_a_clause = endings[nearest] >= Ending.PAUSE
    beside = surprise[nearest]
    last_shared = endings[1::2][_PIECES[:2], each, shared[_TAIL] - 1]
    pauses = np.where(shared[_TAIL] > 0, last_shared, endings[::2, :, 0]) >= Ending.PAUSE
    in_common = _are_among(own[[_HEAD, _TAIL, _HEAD]], own[[_OLD_HEAD, _OLD_TAIL, _TAIL]]) @ ones
    was_whole = own_size == 0
    from_one = np.maximum(own_size[_HEAD] + in_common[1], own_size[_TAIL] + in_common[0]) + overlap

    return {
        "length": np.log(joints.lengths),
        "one word shared": overlap == 1,
        "two words shared": overlap == 2,
        "surprise of the phrase": np.log1p(((surprise[:2] * ~is_own[:2]) @ ones).sum(axis=0)) - 2.5,
        "rarity of the head": rarity[_HEAD],
        "rarity exchanged": np.minimum(*(rarity[:2] + rarity[2:])),
        "length of the head": log_size[_HEAD],
        "heads differ in length": np.abs(log_size[_HEAD] - log_size[_OLD_HEAD]),
        "heads share words": in_common[0] / np.maximum(own_size[_HEAD], 1),
        "tails share words": in_common[1] / np.maximum(own_size[_TAIL], 1),
        "head opens messages": table.habits.openings(opener[_HEAD]) + 2,
        "heads open alike": opener[_HEAD] == opener[_OLD_HEAD],
        "clause leads into a whole message": was_whole[_OLD_HEAD] & ends_a_clause[_HEAD],
        "head was a whole message": was_whole[_OLD_TAIL],
        "head ends a clause": ends_a_clause[_HEAD],
        "dropped head ends a clause": ends_a_clause[_OLD_HEAD],
        "both pause after the phrase": pauses[0] & pauses[1],
        "one pauses after the phrase": (pauses[0] != pauses[1]) & ~was_whole[_OLD_TAIL],
        "one is a question": is_question[_TAIL] != is_question[_OLD_TAIL],
        "surprise beside the phrase": beside[_HEAD] + beside[_TAIL] - 2 * COMMON,
        "says a word twice": in_common[2],
        "brackets": has_bracket[_HEAD] | has_bracket[_TAIL],
        "one conversation": table.nearby(joints),
        "nearly a copy": from_one > NEAR_COPY * joints.lengths,
    }


def _are_among(ours: NDArray[np.int32], theirs: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Which of our keys are in the same row of theirs."""
    found = np.zeros(ours.shape, np.bool_)
    for distance in range(theirs.shape[-1]):
        found |= ours == theirs[..., distance, None]
    found &= ours != BOUNDARY
    return found
