from collections import Counter
from random import Random

import numpy as np
import pytest

from bot.chain.index import Index
from bot.chain.part import Scope
from tests.chain.model import (
    KEY_OF,
    as_counter,
    assert_drawn_from,
    chains,
    grown,
    index_of,
    neighbours,
    random_rows,
)

SCOPES = [Scope(frozenset({1, 2, 3})), Scope(frozenset({2, 9})), Scope(frozenset({1, 3}), author=4)]


def in_scope(rows, scope):
    return {
        id_: row
        for id_, row in rows.items()
        if row[0] in scope.origins and scope.author in (None, row[1])
    }


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("seed", range(3))
def test_counts_agree_with_brute_force(seed, scope):
    rng = Random(seed)
    whole, rows = grown(rng)
    assert len(whole.parts) > 1
    rows = in_scope(rows, scope)
    for index in (whole.within(scope), whole.merged().within(scope)):
        assert index.messages == len(rows)
        for context in [(0,), (1,), (0, 2), (3, 1), (1, 1, 2), (0, 1, 2, 1), (1, 2, 1, 2, 1)]:
            assert as_counter(index.followers(context)) == neighbours(rows, context)
        assert as_counter(index.predecessors(2)) == neighbours(rows, (2,), way=-1)
        census = Counter(key for row in rows.values() for key in (0, *KEY_OF[row[2]].tolist()))
        assert as_counter(index.followers(())) == census
        for _ in range(20):
            run = rng.choices(range(1, 6), k=rng.randint(2, 7))
            assert index.holds(run) == bool(neighbours(rows, run))


def test_a_large_index_is_sorted_in_buckets_with_the_same_result():
    rows = random_rows(Random(1), range(25_000))
    index = Index(4).plus(chains(rows), KEY_OF)
    for context in [(0,), (5, 5), (2, 1, 4, 3)]:
        assert as_counter(index.followers(context)) == neighbours(rows, context)


def test_sampling_stays_exact_where_nearly_all_occurrences_are_masked():
    crowd = {id_: (1, 1, [1, 2]) for id_ in range(20_000)}
    filler = {id_: (2, 1, [5] * 5) for id_ in range(20_000, 25_000)}
    few = {id_: (2, 1, [1, 3 + id_ % 2]) for id_ in range(30_000, 30_030)}
    index = Index(4).plus(chains(crowd | filler | few), KEY_OF).within(Scope(frozenset({2})))
    rng, seen = Random(1), Counter()
    for _ in range(1500):
        part, position = index.occurrences([1]).pick(rng)
        seen[int(part.chains.ids[part.suffixes.row_at(position)])] += 1
    assert_drawn_from(seen, Counter(few.keys()))


def test_many_small_additions_keep_few_parts():
    rng, index = Random(1), Index(4)
    for first in range(0, 30_000, 100):
        index = index.plus(chains(random_rows(rng, range(first, first + 100))), KEY_OF).merged()
        assert len(index.parts) <= 3
    assert index.messages == 30_000
    assert not index.untidy()


def test_an_emptied_index_holds_nothing():
    index = index_of([[1, 2]]).without(np.array([0]))
    assert not index.holds([1])
    assert index.occurrences([0]).pick(Random(1)) is None
    assert not len(index.followers(()).keys)
