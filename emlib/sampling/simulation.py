"""Simulate rows from a mixture: first each row's latent component, and then the row."""

import numpy as np

from ..numerics import Array, IndexArray
from ..validation.data import MAX_CELLS, enforce_limit, validate_integer

Seed = int | np.random.Generator | None


class MixtureSampler:
    """A validated request for n rows. `counts` says how often each row of the data was observed."""

    def __init__(self, n: int | None, seed: Seed, counts: Array, column_count: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.counts = counts
        self.n = max(1, round(counts.sum())) if n is None else validate_integer(n, "n", 1)
        enforce_limit(self.n * column_count, MAX_CELLS, "the number of values to draw")

    def sample_components(self, weights: Array) -> IndexArray:
        return self.rng.choice(len(weights), self.n, p=weights)

    def sample_heads(self, tosses: Array, weights: Array, p: Array) -> Array:
        """Row i has as many tosses as row i of the data, cycling through them if n is larger."""
        ends = np.cumsum(self.counts) / min(1, self.counts[self.counts > 0].min())
        rows = np.searchsorted(ends, np.arange(self.n) % ends[-1], side="right")
        components = self.sample_components(weights)
        return np.asarray(self.rng.binomial(tosses[rows].astype(int), p[components]))
