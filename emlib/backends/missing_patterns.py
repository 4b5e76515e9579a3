"""A normal with missing values, for many rows or many patterns of missing columns.

With the precision P = Σ⁻¹, a row's missing values, given the rest, have covariance (P_mm)⁻¹ and
mean μ_m − (P_mm)⁻¹ P_mo (x_o − μ_o). That is the core's regression, but it inverts only an m × m
matrix, and rows with the same number m of missing values are processed together.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..models.logarithms import LOG_2PI
from ..models.missing import Expected
from ..numerics import Array, IndexArray, split_blocks
from ..parameters.gaussian import MissingNormalSchema
from ..parameters.schema import Theta
from .factorization import factorize_covariances


class RowGroup(NamedTuple):
    """Centred rows with the same number of missing values, each of which is set to 0."""

    x: Array
    counts: Array
    missing_columns: IndexArray  # shape (rows, m)


def condense_rows(rows: Array, patterns: IndexArray) -> tuple[Array, Array]:
    """Return rows and their counts, with each common pattern's rows replaced by 2d new ones.

    Rows with the same pattern matter only through their number, mean and covariance.
    """
    d = rows.shape[1]
    sizes = np.bincount(patterns)
    is_rare = sizes[patterns] <= 2 * d
    kept = [rows[is_rare]]
    counts = [np.ones(np.count_nonzero(is_rare))]
    common = np.flatnonzero(~is_rare)
    ends = sizes[sizes > 2 * d].cumsum()
    for group in np.split(rows[common[patterns[common].argsort()]], ends)[:-1]:
        mean = group.mean(0)
        root = np.linalg.qr(np.nan_to_num(group - mean), "r") * np.sqrt(d / len(group))
        kept.append(mean + np.vstack([root, -root]))
        counts.append(np.full(2 * d, len(group) / (2 * d)))
    return np.vstack(kept), np.concatenate(counts)


class MissingPatterns:
    """`rows` and `counts` come from condense_rows, and have had `centre` subtracted."""

    def __init__(
        self,
        rows: Array,
        counts: Array,
        centre: Array,
        schema: MissingNormalSchema,
        resolution: Array,
    ) -> None:
        self.n = round(counts.sum())
        self.centre = centre
        self.schema = schema
        self.resolution = resolution
        self.groups = []
        missing_counts = np.isnan(rows).sum(1)
        for m in np.unique(missing_counts):
            members = np.flatnonzero(missing_counts == m)
            for block in split_blocks(len(members), len(centre) + 2 * m * m):
                x = rows[members[block]]
                columns = np.nonzero(np.isnan(x))[1].reshape(len(x), m)
                self.groups.append(RowGroup(np.nan_to_num(x), counts[members[block]], columns))

    def e_step(self, theta: Theta) -> Expected:
        mu, precision, _ = self._invert_covariance(theta)
        shift = 0 * mu
        products = 0 * precision
        conditional = 0 * precision
        for group, deviations, whitening, _ in self._impute_groups(mu, precision):
            weights = group.counts / self.n
            shift += weights @ deviations
            products += deviations.mT * weights @ deviations
            cells: Any = ..., group.missing_columns[..., None], group.missing_columns[:, None]
            np.add.at(conditional, cells, weights[:, None, None] * (whitening.mT @ whitening))
        covariance = products - shift[..., None] * shift[..., None, :]
        return Expected(self.centre + (mu + shift), covariance, conditional)

    def m_step(self, expected: Expected) -> Theta:
        sigma = expected.covariance + expected.conditional_covariance
        return self.schema.compress_theta(expected.mean, (sigma + sigma.mT) / 2)

    def loglik(self, theta: Theta) -> Array:
        """A row's density is that of the imputed row, over that of its missing values."""
        mu, precision, half_log_det = self._invert_covariance(theta)
        total = -self.n * half_log_det
        for group, deviations, _, half_log_dets in self._impute_groups(mu, precision):
            squares = (deviations @ precision * deviations).sum(-1)
            observed_count = len(self.centre) - group.missing_columns.shape[1]
            terms = squares / 2 + half_log_dets + observed_count * LOG_2PI / 2
            total = total - terms @ group.counts
        return total

    def _invert_covariance(self, theta: Theta) -> tuple[Array, Array, Array]:
        """Return the centred μ, P, and ½ log det Σ."""
        mean, covariance = self.schema.expand_theta(theta)
        whitening, half_log_det = factorize_covariances(covariance, self.resolution)
        return mean - self.centre, whitening.mT @ whitening, half_log_det

    def _impute_groups(
        self, mu: Array, precision: Array
    ) -> Iterator[tuple[RowGroup, Array, Array, Array]]:
        """Yield each group, its imputed rows less μ, W with WᵀW = (P_mm)⁻¹, and ½ log det P_mm."""
        for group in self.groups:
            columns = group.missing_columns
            rows = np.arange(len(group.x))[:, None]
            deviations = group.x - mu[..., None, :]
            deviations[..., rows, columns] = 0
            p_mm = precision[..., columns[..., None], columns[:, None]]
            whitening, half_log_dets = factorize_covariances(p_mm, np.zeros(columns.shape[1]))
            gradient = (deviations @ precision)[..., rows, columns, None]
            deviations[..., rows, columns] = -(whitening.mT @ (whitening @ gradient))[..., 0]
            yield group, deviations, whitening, half_log_dets
