from collections import Counter, defaultdict
from random import Random

import pytest

from bot.chain.walk import Walker
from tests.chain.model import KEY_OF, assert_drawn_from, grown, index_of, neighbours


@pytest.mark.parametrize("way", [1, -1], ids=["forwards", "backwards"])
@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_walks_follow_the_true_frequencies_across_additions_and_removals(order, way):
    rng = Random(order)
    index, rows = grown(rng)
    walker, steps = Walker([index], rng), defaultdict(Counter)
    for _ in range(6000):
        if way == 1:
            keys = [0, *walker.walk((), order=order, limit=1000).keys, 0]
        else:
            keys = [*reversed(walker.walk((3,), order=order, limit=1000, position="end").keys), 0]
        for at in range(1, len(keys)):
            steps[tuple(keys[max(at - order, 0) : at])[::way]][keys[at]] += 1
    common = sorted(steps, key=lambda context: -steps[context].total())[:15]
    longest = [context for context in steps if len(context) == order][:10]
    for context in common + longest:
        assert_drawn_from(steps[context], neighbours(rows, context, way))


def test_a_walk_spells_its_keys_and_names_its_sources():
    walker = Walker([index_of([[6, 3], [4, 3, 7]])], Random(1))
    walks = [walker.walk((1,), order=1, limit=9) for _ in range(50)]
    assert all(KEY_OF[walk.words].tolist() == walk.keys for walk in walks)
    assert {(*walk.words, *walk.sources) for walk in walks} == {(6, 3, 0), (6, 3, 7, 0, 1)}


def test_a_walk_stops_at_its_limit_and_says_so():
    walk = Walker([index_of([[1, 2, 3, 4, 5]])], Random(1)).walk((), order=2, limit=3)
    assert (walk.keys, walk.complete) == ([1, 2, 3], False)


def test_a_blend_weighs_voices_equally():
    walker = Walker([index_of([[1, 2]] * 100), index_of([[1, 3]])], Random(1))
    seen = Counter(walker.walk((), order=1, limit=9).keys[1] for _ in range(1000))
    assert_drawn_from(seen, Counter([2, 3]))
