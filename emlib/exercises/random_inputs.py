"""Sample test inputs with few digits, so that a failing call is short enough to read."""

import numpy as np
from numpy.random import Generator

from ..numerics import Array


def sample_integer(rng: Generator, low: int, high: int) -> int:
    """Return an integer from `low` to `high`, inclusive."""
    return int(rng.integers(low, high + 1))


def sample_probabilities(rng: Generator, count: int) -> list[float]:
    """Return `count` independent multiples of 0.01, from 0.05 to 0.95."""
    return (rng.integers(5, 96, count) / 100).tolist()


def sample_distribution(rng: Generator, k: int, row_count: int | None = None) -> Array:
    """Return k positive multiples of 0.01 that sum to 1, or `row_count` such rows."""
    probabilities = rng.dirichlet(np.ones(k), row_count)
    return (1 + rng.multinomial(100 - k, probabilities)) / 100
