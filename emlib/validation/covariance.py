"""Reject measurements that have no covariance matrix. x has shape (d, n)."""

import numpy as np

from ..numerics import Array, split_blocks

# Rounding hides a standard deviation below these fractions of a column's range and magnitude.
RANGE_PRECISION = 1e-13
MAGNITUDE_PRECISION = 1e-15
MIN_EIGENVALUE = 1e-14  # of the correlation matrix; a smaller one is 0 but for rounding
MIN_LOADING = 1e-3  # a column's weight in that eigenvalue's vector, for the error to name it


def compute_resolution(x: Array, columns: list[str]) -> Array:
    """Return each column's smallest meaningful standard deviation. Reject a constant column."""
    low = np.fmin.reduce(x, axis=1)
    high = np.fmax.reduce(x, axis=1)
    resolution = RANGE_PRECISION * (high - low) + MAGNITUDE_PRECISION * np.maximum(-low, high)
    varies = high - low > 4 * resolution
    if varies.all():
        return resolution
    j = varies.argmin()
    if np.isnan(low[j]):
        raise ValueError(
            f"Column {columns[j]!r} has no values: every one is missing. Leave it out."
        )
    raise ValueError(
        f"Column {columns[j]!r} is constant: every value is {low[j]:g}, so it has no variance "
        "to estimate. Leave it out."
    )


def reject_collinear_columns(x: Array, columns: list[str]) -> None:
    centre = x.mean(1, keepdims=True)
    scatter = np.zeros((len(x), len(x)))
    for block in split_blocks(x.shape[1], len(x)):
        deviations = x[:, block] - centre
        scatter += deviations @ deviations.T
    sd = np.sqrt(scatter.diagonal())
    eigenvalues, eigenvectors = np.linalg.eigh(scatter / sd / sd[:, None])
    if eigenvalues[0] < MIN_EIGENVALUE:
        loadings = zip(columns, np.abs(eigenvectors[:, 0]))
        names = ", ".join(repr(name) for name, loading in loadings if loading > MIN_LOADING)
        raise ValueError(
            f"The data are singular: columns {names} are collinear, so the points lie on a line "
            "or a plane. Leave one of them out, add rows, or look for an extreme outlier."
        )
