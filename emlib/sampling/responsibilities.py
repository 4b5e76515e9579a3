"""Random responsibilities, from which one M-step gives a start for any model with components.

`points` has shape (d, n), with similar rows near each other. Results have shape (starts, k, n).
"""

import itertools

import numpy as np
from numpy.random import Generator

from ..numerics import TINY, Array, IndexArray

NEGLIGIBLE_FRACTION = 1e-9  # too small to matter, unless there is nothing else
MAX_DIMENSIONS = 40  # principal components of wide data; enough to tell near rows from far ones
SPLIT_PROBABILITY = 0.3  # that a variation halves a component, and does not take a neighbourhood


def reduce_dimensions(points: Array) -> Array:
    if len(points) <= MAX_DIMENSIONS:
        return points
    centred = points - points.mean(1, keepdims=True)
    _, eigenvectors = np.linalg.eigh(centred @ centred.T)
    return eigenvectors[:, -MAX_DIMENSIONS:].T @ centred


def sample_partitions(
    rng: Generator, points: Array, counts: Array, k: int, start_count: int
) -> Array:
    """Pick k rows as centres, and assign every row to the nearest.

    Half the starts prefer centres far from those already picked, as k-means++ does. A third first
    whiten the data, which reveals groups that lie across the principal axis.
    """
    powers = rng.choice([0.01, 1], (start_count, 1))
    distances = np.empty((start_count, k, len(counts)))
    nearest = np.ones((start_count, len(counts)))
    third = start_count // 3
    embeddings = [(slice(third), _whiten_points(points, counts)), (slice(third, None), points)]
    for j in range(k):
        centres = _sample_rows(rng, counts * nearest**powers)
        for starts, embedding in embeddings:
            distances[starts, j] = _compute_squared_distances(embedding, centres[starts])
        nearest = np.minimum(nearest, distances[:, j]) if j > 0 else distances[:, j]
    return (distances == nearest[:, None]).astype(float)


def sample_variations(
    rng: Generator, points: Array, counts: Array, best_r: Array, start_count: int
) -> Array:
    """Remove one component of best_r, and restart it on half or a neighbourhood of another."""
    k = len(best_r)
    starts = np.arange(start_count)
    moved = rng.integers(k, size=start_count)
    targets = (moved + rng.integers(1, k, start_count)) % k
    padded_r = best_r + NEGLIGIBLE_FRACTION * best_r.mean(1, keepdims=True) + TINY
    r = np.tile(padded_r, (start_count, 1, 1))
    r[starts, moved] = 0
    r /= r.sum(1, keepdims=True)

    target_r = r[starts, targets]
    centres = _sample_rows(rng, target_r * counts)
    other_centres = _sample_rows(rng, target_r * counts)
    min_size = len(points)
    max_sizes = target_r.sum(1) / 2 + 1
    sizes = min_size * (max_sizes / min_size) ** rng.random(start_count)
    sizes = sizes.astype(int).clip(1, len(counts))
    is_split = rng.random((start_count, 1)) < SPLIT_PROBABILITY
    is_decorrelated = starts % 2 == 0

    moved_r = np.empty((start_count, len(counts)))
    for target, decorrelate in itertools.product(range(k), (True, False)):
        group = np.flatnonzero((targets == target) & (is_decorrelated == decorrelate))
        embedding = _whiten_points(points, best_r[target] * counts + TINY, decorrelate)
        distances = _compute_squared_distances(embedding, centres[group])
        other_distances = _compute_squared_distances(embedding, other_centres[group])
        radii = np.take_along_axis(np.sort(distances), sizes[group, None] - 1, axis=1)
        half = np.where(distances < other_distances, target_r[group], 0)
        moved_r[group] = np.where(is_split[group], half, distances <= radii)
    if counts.max() > 1:  # a row that was observed many times may be shared
        moved_r *= np.minimum(10 ** rng.uniform(-2, 1, (start_count, 1)), 1)
    r *= 1 - moved_r[:, None]
    r[starts, moved] = moved_r
    return r


def add_noise(rng: Generator, r: Array, min_exponent: int) -> Array:
    """Perturb each start by a factor from 10**min_exponent to 1, so that no entry is 0."""
    factors = 10 ** rng.uniform(min_exponent, 0, (len(r), 1, 1))
    amplitudes = factors * (r.mean(-1, keepdims=True) + 1 / r.shape[-1])
    r += amplitudes * rng.random(r.shape)
    r /= r.sum(-2, keepdims=True)
    return r


def _sample_rows(rng: Generator, weights: Array) -> IndexArray:
    """Return one row index for each start, with probability proportional to its weights."""
    totals = np.cumsum(weights, axis=1)
    return (totals < rng.random((len(weights), 1)) * totals[:, -1:]).sum(1)


def _whiten_points(points: Array, weights: Array, decorrelate: bool = True) -> Array:
    """Return the points in units of their weighted standard deviations."""
    deviations = points - (points @ weights / weights.sum())[:, None]
    covariance = deviations * (weights / weights.sum()) @ deviations.T
    if decorrelate:
        variances, axes = np.linalg.eigh(covariance)
    else:
        variances = covariance.diagonal()
        axes = np.eye(len(points))
    sd = np.sqrt(variances.clip(0) + NEGLIGIBLE_FRACTION * (variances.max() or 1))
    return (axes / sd).T @ deviations


def _compute_squared_distances(points: Array, centres: IndexArray) -> Array:
    squares = (points**2).sum(0)
    return np.maximum(squares + squares[centres, None] - 2 * points[:, centres].T @ points, 0)
