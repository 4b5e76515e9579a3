"""Subsamples of large data, on which the search tries many starts."""

import numpy as np
from numpy.random import Generator

from ..numerics import TINY, Array, IndexArray

BIN_COUNT = 50
SEGMENT_LENGTH = 200  # consecutive time steps


def sample_weighted_rows(
    rng: Generator, points: Array, counts: Array, size: int
) -> tuple[IndexArray, Array]:
    """Return about `size` row indices, and importance weights to use as their counts.

    Rows in sparse bins are taken more often, so that a small, remote cluster is not missed.
    """
    bin_totals = np.full(len(counts), np.inf)
    for axis in points:
        bins = ((axis - axis.min()) * (BIN_COUNT / (np.ptp(axis) or 1))).astype(int)
        bin_totals = np.minimum(bin_totals, np.bincount(bins, counts)[bins])
    rarity = counts / np.maximum(bin_totals, TINY)
    fractions = 0.8 * counts / counts.sum() + 0.2 * rarity / rarity.sum()
    probabilities = np.minimum(1, size * fractions)
    rows = np.flatnonzero(rng.random(len(counts)) < probabilities)
    return rows, counts[rows] / probabilities[rows]


def sample_segments(rng: Generator, series: Array, size: int) -> IndexArray:
    """Return about `size` time indices: random segments, and those around the two extremes."""
    random_centres = rng.integers(len(series), size=size // SEGMENT_LENGTH)
    centres = [series.argmin(), series.argmax(), *random_centres]
    offsets = np.arange(SEGMENT_LENGTH) - SEGMENT_LENGTH // 2
    return np.unique(np.add.outer(centres, offsets).clip(0, len(series) - 1))
