from collections import Counter
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.chain import arrays, census, sorting, spellings
from bot.chain.arrays import arrays_in
from bot.chain.index import Index, Row
from bot.chain.lexicon import BOUNDARY, key_of
from bot.chain.segment import Scope, Segment
from tests.chain.model import (
    WORDS,
    as_counter,
    assert_drawn_from,
    grown,
    index_of,
    keys,
    neighbours,
    random_rows,
    segment_of,
)

SCOPES = [
    Scope(frozenset({1, 2, 3})),
    Scope(frozenset({2, 9})),
    Scope(frozenset({1, 3}), author=4),
    Scope(frozenset({1, 2}), since=1000),
]


def in_scope(rows, scope):
    return {
        id_: row
        for id_, row in rows.items()
        if row[0] in scope.origins and scope.author in (None, row[1]) and id_ >= (scope.since or 0)
    }


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("seed", range(3))
def test_counts_agree_with_brute_force(seed, scope):
    rng = Random(seed)
    whole, rows = grown(rng)
    assert len(whole.segments) > 1
    rows = in_scope(rows, scope)
    for index in (whole.within(scope), Index.of([Segment.join(whole.segments)]).within(scope)):
        assert index.messages == len(rows)
        assert index.words == sum(len(row[2]) for row in rows.values())
        for context in map(keys, ["^", "a", "^ b", "c a", "a a b", "^ a b a", "a b a b a"]):
            assert as_counter(index.followers(context)) == neighbours(rows, context)
        assert as_counter(index.predecessors(key_of("b"))) == neighbours(rows, keys("b"), way=-1)
        for _ in range(20):
            run = keys(" ".join(rng.choices("abcde", k=rng.randint(2, 7))))
            assert index.holds(run) == bool(neighbours(rows, run))


@pytest.mark.parametrize("sparse", [1, 16])
@pytest.mark.parametrize("scope", SCOPES)
def test_the_census_agrees_with_brute_force_for_rare_and_common_keys(scope, sparse, monkeypatch):
    monkeypatch.setattr(census, "_SPARSE", sparse)
    rng = Random(1)
    pool = [f"w{int(3000 ** rng.random())}" for _ in range(20_000)]
    whole, rows = grown(rng, sizes=(12_000, 4000, 30), words=pool)
    index, rows = whole.within(scope), in_scope(rows, scope)
    uses = Counter(word for row in rows.values() for word in ("", *row[2]))
    by_key = Counter({(word and key_of(word)) or BOUNDARY: count for word, count in uses.items()})
    asked = [key_of(word) for word in {*pool, "unknown"}]
    assert [index.count(key) for key in asked] == [by_key[key] for key in asked]
    assert index.counts(np.array(asked)).tolist() == [by_key[key] for key in asked]
    assert as_counter(index.followers(())) == by_key
    assert census.distinct(index.segments) == len(uses)
    for prefix in ("", "w1", "w2999x"):
        bands = [band for band in census.commonest(index.segments, prefix) if len(band.keys)]
        found = {index.name(key): n for band in bands for key, n in as_counter(band).items()}
        assert found == {word: count for word, count in uses.items() if word.startswith(prefix)}
        assert all(a.counts.min() > b.counts.max() for a, b in pairwise(bands))


@pytest.mark.parametrize("scope", SCOPES)
def test_runs_are_counted_at_every_place_of_a_text(scope, monkeypatch):
    monkeypatch.setattr(census, "_LONG_RUN", 200)
    rng = Random(1)
    whole, rows = grown(rng)
    text = keys(" ".join(["^", *rng.choices([*"abcde", "unknown"], [9] * 5 + [2], k=40), "$"]))
    counts = census.run_counts(whole.within(scope).segments, np.array(text), 3)
    chains = [keys(" ".join(["^", *row[2], "$"])) for row in in_scope(rows, scope).values()]
    for length, found in enumerate(counts.tolist(), 1):
        uses = Counter(tuple(it[at : at + length]) for it in chains for at in range(len(it) - 1))
        runs = [tuple(text[at : at + length]) for at in range(len(text) - length + 1)]
        assert found[: len(runs)] == [uses[run] for run in runs]


@pytest.mark.parametrize("hidden", [0, 1, 30, 3000])
def test_positions_are_shown_as_their_messages_are(hidden):
    rng = Random(hidden)
    whole = segment_of(random_rows(rng, range(6000))).within(Scope(frozenset({1, 3})))
    segment = whole.without(np.array(rng.sample(range(6000), hidden), np.int64))
    positions = np.arange(len(segment.suffixes.order))
    expected = segment.mask().repeat(np.diff(segment.messages.starts))
    assert segment.showing(positions).tolist() == expected.tolist()


def test_a_part_is_large_enough_and_favours_no_segment():
    rng = Random(1)
    index = Index.of(segment_of(random_rows(rng, range(n, n + 10))) for n in range(0, 60, 10))
    parts = [index.part(15, rng) for _ in range(600)]
    assert {part.messages for part in parts} == {20}
    assert_drawn_from(
        Counter(it for part in parts for it in part.segments), Counter(index.segments)
    )
    assert index.part(60, rng) == index


@pytest.mark.parametrize("scope", SCOPES[:2])
def test_messages_are_found_by_id_by_what_they_answer_and_by_their_neighbours(scope):
    whole, rows = grown(Random(1), sizes=(300, 100, 20))
    index, rows = whole.within(scope), in_scope(rows, scope)
    for id_ in range(1, 420):
        row = index.message(id_)
        assert (row and (row.origin, row.author, row.words)) == rows.get(id_)
        assert {it.id for it in index.replies_to(id_)} == {id_ * 2, id_ * 2 + 1} & rows.keys()
        for way in (1, -1) if row else ():
            others = [it for it in rows if rows[it][0] == row.origin and (it - id_) * way > 0]
            beside = index.beside(row, way)
            assert (beside and beside.id) == min(others, key=lambda it: it * way, default=None)


@pytest.mark.parametrize("words", [WORDS, ["a"] * 50 + WORDS], ids=["even", "spam"])
def test_a_large_segment_is_sorted_in_buckets_with_the_same_result(monkeypatch, words):
    rows = random_rows(Random(1), range(3000), words)
    whole = segment_of(rows)
    for module in (arrays, sorting):
        monkeypatch.setattr(module, "STEP", 200)
    in_buckets = segment_of(rows)
    assert in_buckets.suffixes.order.tolist() == whole.suffixes.order.tolist()
    for context in map(keys, ["^", "e e", "a a a b", "a a a a"]):
        assert as_counter(Index.of([in_buckets]).followers(context)) == neighbours(rows, context)


def test_a_joined_segment_has_no_trace_of_what_was_masked():
    rng = Random(1)
    pool = [*WORDS, "😀", *(f"w{n}" for n in range(3000))]
    index, rows = grown(rng, words=pool)
    joined, afresh = (
        arrays_in(it.suffixes) for it in (Segment.join(index.segments), segment_of(rows))
    )
    assert joined.keys() == afresh.keys()
    assert all(np.array_equal(joined[path], afresh[path]) for path in joined)


@pytest.mark.parametrize("crowded", [3000, 20_000])
def test_sampling_stays_exact_where_nearly_all_occurrences_are_masked(crowded):
    crowd = {id_: (1, 1, ["a", "b"]) for id_ in range(crowded)}
    filler = {id_: (2, 1, ["e"] * 5) for id_ in range(20_000, 25_000)}
    few = {id_: (2, 1, ["a", "cd"[id_ % 2]]) for id_ in range(30_000, 30_030)}
    index = Index.of([segment_of(crowd | filler | few)]).within(Scope(frozenset({2})))
    rng = Random(1)
    seen = Counter(Row.at(*index.occurrences(keys("a")).pick(rng)).id for _ in range(1500))
    assert_drawn_from(seen, Counter(few.keys()))


def test_a_sample_has_different_messages_each_as_likely_as_any_other():
    rng = Random(1)
    index, rows = grown(rng, sizes=(400, 60, 5))
    samples = [[row.id for row in index.sample(10, rng)] for _ in range(1000)]
    assert all(len(set(sample)) == 10 for sample in samples)
    assert_drawn_from(Counter(id_ for sample in samples for id_ in sample), Counter(rows.keys()))
    assert sorted(row.id for row in index.sample(1000, rng)) == sorted(rows)


def test_an_emptied_index_holds_nothing():
    index = index_of(["a b"]).without(np.array([0]))
    assert not index.holds(keys("a"))
    assert index.occurrences([BOUNDARY]).pick(Random(1)) is None
    assert not len(index.followers(()).keys)


@settings(derandomize=True, database=None)
@given(st.lists(st.lists(st.text("ab😀", max_size=30), max_size=30), min_size=1, max_size=4))
def test_lines_are_numbered_by_all_of_their_text(texts):
    parts = [spellings.of(["\n".join(["a", *lines]).encode()]) for lines in texts]
    encoded, kinds, numbers = spellings.join(parts)
    different = encoded.decode().splitlines()
    expected = ["", *(line for lines in texts for line in ["a", *lines, ""])]
    assert [different[number] for number in numbers] == expected
    assert (different[0], len(different), kinds) == ("", kinds, len(set(expected)))
