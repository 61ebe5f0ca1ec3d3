from collections import Counter, defaultdict
from random import Random

import pytest

from bot.chain.lexicon import key_of
from bot.chain.walk import Walker
from tests.chain.model import assert_drawn_from, grown, index_of, keys, neighbours


@pytest.mark.parametrize("way", [1, -1], ids=["forwards", "backwards"])
@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_walks_follow_the_true_frequencies_across_additions_and_removals(order, way):
    rng = Random(order)
    index, rows = grown(rng)
    walker, steps = Walker([index], rng), defaultdict(Counter)
    for _ in range(6000):
        if way == 1:
            chain = [0, *walker.walk((), order=order, limit=1000).keys, 0]
        else:
            chain = [
                *reversed(
                    walker.walk((key_of("c"),), order=order, limit=1000, position="end").keys
                ),
                0,
            ]
        for at in range(1, len(chain)):
            steps[tuple(chain[max(at - order, 0) : at])[::way]][chain[at]] += 1
    common = sorted(steps, key=lambda context: -steps[context].total())[:15]
    longest = [context for context in steps if len(context) == order][:10]
    for context in common + longest:
        assert_drawn_from(steps[context], neighbours(rows, context, way))


def test_a_walk_spells_its_keys_and_names_its_sources():
    walker = Walker([index_of(["A c", "d c B,"])], Random(1))
    walks = [walker.walk((key_of("a"),), order=1, limit=9) for _ in range(50)]
    assert all(list(map(key_of, walk.words)) == walk.keys for walk in walks)
    assert {(*walk.words, *walk.sources) for walk in walks} == {
        ("A", "c", 0),
        ("A", "c", "B,", 0, 1),
    }


def test_a_walk_stops_at_its_limit_and_says_so():
    walk = Walker([index_of(["a b c d e"])], Random(1)).walk((), order=2, limit=3)
    assert (walk.keys, walk.complete) == (keys("a b c"), False)


def test_a_blend_weighs_voices_equally():
    walker = Walker([index_of(["a b"] * 100), index_of(["a c"])], Random(1))
    seen = Counter(walker.walk((), order=1, limit=9).keys[1] for _ in range(1000))
    assert_drawn_from(seen, Counter(keys("b c")))
