"""Factorise covariance matrices, with NaN for each one that is singular.

Nothing is added to Σ: it has collapsed when it is singular to within rounding error.
"""

import numpy as np

from ..numerics import Array, get_variances

SINGULAR_FRACTION = 1e-11  # of a variance, which rounding cannot distinguish from 0


def compute_variance_floor(sigma: Array, resolution: Array) -> Array:
    """Return the conditional variance in each column at or below which Σ has collapsed."""
    return SINGULAR_FRACTION * get_variances(sigma) + resolution * resolution


def factorize_covariances(sigma: Array, resolution: Array) -> tuple[Array, Array]:
    """Return W with WᵀW = Σ⁻¹, and ½ log det Σ, which is NaN where Σ has collapsed.

    This is Gaussian elimination on [Σ | I], vectorised over the matrices. Unlike LAPACK's
    routines, it does not raise when one of them is singular. A diagonal Σ may have shape (d, 1).
    """
    d = len(resolution)
    floor = compute_variance_floor(sigma, resolution)
    if sigma.shape[-1] == 1:
        sd = np.sqrt(np.where(sigma > floor[..., None], sigma, np.nan))
        return 1 / sd, np.add.reduce(np.log(sd[..., 0]), -1)
    table = np.empty((*sigma.shape[:-1], 2 * d), order="F")  # contiguous across the matrices
    table[..., :d] = sigma
    table[..., d:] = np.eye(d)
    for j in range(d - 1):
        row = table[..., j : j + 1, j : j + d + 1]
        table[..., j + 1 :, j : j + d + 1] -= table[..., j + 1 :, j : j + 1] * (row / row[..., :1])
    pivots = table.diagonal(0, -2, -1)  # each column's variance, given the columns before it
    sd = np.sqrt(np.where(pivots > floor, pivots, np.nan))
    return table[..., d:] / sd[..., None], np.add.reduce(np.log(sd), -1)
