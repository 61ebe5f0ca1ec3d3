"""A first-order chain given as a transition matrix, row = from."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf, log
from random import Random

import numpy as np
from numpy.typing import NDArray

from bot.chain.index import Index

Matrix = NDArray[np.float64]


def transitions(index: Index, keys: Sequence[int]) -> Matrix:
    """The chain among some keys. A key that none of them follows gets a uniform row."""
    counts = np.zeros((len(keys), len(keys)))
    for row, key in zip(counts, keys, strict=True):
        followers = index.followers([key])
        row[:] = [followers.get(other) for other in keys]
    counts[counts.sum(axis=1) == 0] = 1
    matrix: Matrix = counts / counts.sum(axis=1, keepdims=True)
    return matrix


def walk(matrix: Matrix, state: int, steps: int, rng: Random) -> list[int]:
    """The states that come after `state`."""
    rows = matrix.cumsum(axis=1).tolist()
    states = []
    for _ in range(steps):
        (state,) = rng.choices(range(len(rows)), cum_weights=rows[state])
        states.append(state)
    return states


def log_probabilities(matrix: Matrix, states: Sequence[int]) -> list[float]:
    """The natural log of each transition as written: no start term, and no renormalising."""
    return [log(matrix[step]) if matrix[step] else -inf for step in pairwise(states)]
