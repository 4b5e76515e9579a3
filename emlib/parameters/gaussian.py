"""The schemas of the Gaussian models, whose changes are measured in standard deviations."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..em import ROUNDING_ERROR
from ..models import missing
from ..models.gaussian import Theta
from ..numerics import Array, get_variances
from .schema import FieldKind, FieldSpec, ParameterSchema, make_component_field

COVARIANCE_RANKS = {"full": 2, "tied": 2, "diag": 1, "spherical": 0}


class GaussianSchema(ParameterSchema):
    """θ stores covariances as (k, d, d) if "full", (d, d) "tied", (k, d) "diag", (k,) "spherical".

    For data of shape (n,), θ has no d axes. `rank` is the number of axes of one stored covariance.
    `resolution` is the smallest standard deviation that each column can represent.
    """

    def __init__(
        self,
        k: int,
        covariance: str,
        columns: Sequence[str],
        is_univariate: bool,
        row_count: int,
        resolution: Array,
    ) -> None:
        self.k = k
        self.d = len(columns)
        self.resolution = resolution
        self.is_univariate = is_univariate
        self.is_tied = covariance == "tied"
        self.rank = 0 if is_univariate else COVARIANCE_RANKS[covariance]
        self.is_diagonal = self.rank < 2
        self.identity = np.ones((self.d, 1)) if self.is_diagonal else np.eye(self.d)

        mean_axes = [] if is_univariate else [columns]
        covariance_axes = (columns,) * self.rank
        kind = FieldKind.VARIANCE if self.is_diagonal else FieldKind.COVARIANCE
        fields = [
            make_component_field("weights", FieldKind.SIMPLEX, k),
            make_component_field("means", FieldKind.REAL, k, *mean_axes),
            FieldSpec("covariances", kind, covariance_axes)
            if self.is_tied
            else make_component_field("covariances", kind, k, *covariance_axes),
        ]
        super().__init__(Theta._make, fields, k * (row_count + self.identity.size))

    def get_means(self, theta: Sequence[Array]) -> Array:
        """Return shape (..., k, d)."""
        return theta[1][..., None] if self.is_univariate else theta[1]

    def get_covariances(self, theta: Sequence[Array]) -> Array:
        """Return shape (..., k, d, d), or (..., k, d, 1) if the covariances are diagonal."""
        sigma = theta[2]
        if self.is_diagonal:
            sigma = sigma.reshape(sigma.shape + (1,) * (2 - self.rank)) * self.identity
        if self.is_tied:
            sigma = sigma[..., None, :, :].repeat(self.k, axis=-3)
        return sigma

    def expand_theta(self, theta: Sequence[Array]) -> Theta:
        """Return θ as the core model takes it, with k full matrices."""
        sigma = self.get_covariances(theta)
        if self.is_diagonal and self.d > 1:
            sigma = sigma * np.eye(self.d)
        return Theta(theta[0], self.get_means(theta), sigma)

    def compress_theta(self, weights: Array, mu: Array, sigma: Array) -> Theta:
        """Return θ as it is stored, given covariances that already have this type."""
        if self.is_tied:
            sigma = sigma[..., 0, :, :]
        if self.rank == 1:
            sigma = get_variances(sigma).copy()
        elif self.rank == 0:
            sigma = get_variances(sigma).sum(-1) / self.d
        return Theta(weights, mu[..., 0] if self.is_univariate else mu, sigma)

    def build_theta(self, sizes: Array, mu: Array, sigma: Array) -> Theta:
        """Return the best θ of this type, from each component's own size, mean and covariance."""
        weights = sizes / np.add.reduce(sizes, -1, keepdims=True)
        if self.is_tied:
            factors = weights[..., None, None]
            sigma = np.where(factors == 0, 0, factors * sigma).sum(-3, keepdims=True)
        return self.compress_theta(weights, mu, sigma)

    def compute_scales(self, theta: Sequence[Array]) -> Array:
        """A change in a mean or a covariance is measured against that component's own spread."""
        sd = np.sqrt(get_variances(self.get_covariances(theta)))
        if self.is_diagonal:
            return self.flatten([1 + theta[0], sd, theta[2]])
        stored_sd = sd[..., 0, :] if self.is_tied else sd
        return self.flatten([1 + theta[0], sd, stored_sd[..., None] * stored_sd[..., None, :]])

    def unpack_theta(self, theta: Any) -> Any:
        """A user may also give k full matrices, if they have this covariance type."""
        if len(theta) != 3 or not (self.is_diagonal or self.is_tied):
            return theta
        weights, means, given = theta
        allowed_ranks = (1, 3) if self.d == 1 else (3,)
        if np.size(given) != self.k * self.d**2 or np.ndim(given) not in allowed_ranks:
            return theta
        matrices = np.asarray(given, dtype=float).reshape(self.k, self.d, self.d)
        compressed = self.compress_theta(np.ones(self.k), np.zeros((self.k, self.d)), matrices)
        if np.allclose(self.expand_theta(compressed).covariances, matrices, ROUNDING_ERROR, 0):
            return weights, means, compressed.covariances
        return theta


class MissingNormalSchema(ParameterSchema):
    """Changes are measured against `sd`, the standard deviation of each column's observed values.

    For data of shape (n,), θ is two scalars.
    """

    def __init__(
        self, columns: Sequence[str], is_univariate: bool, sd: Array, step_cost: int
    ) -> None:
        if is_univariate:
            fields = [
                FieldSpec("mean", FieldKind.REAL),
                FieldSpec("covariance", FieldKind.VARIANCE),
            ]
        else:
            fields = [
                FieldSpec("mean", FieldKind.REAL, (columns,)),
                FieldSpec("covariance", FieldKind.COVARIANCE, (columns, columns)),
            ]
        super().__init__(missing.Theta._make, fields, step_cost)
        self.is_univariate = is_univariate
        self.first_scale = float(sd[0])
        self._scales = np.concatenate([sd, np.outer(sd, sd)], axis=None)

    def compute_scales(self, theta: Sequence[Array]) -> Array:
        return self._scales

    def expand_theta(self, theta: Sequence[Array]) -> missing.Theta:
        """Return θ as the core model takes it."""
        if self.is_univariate:
            return missing.Theta(theta[0][..., None], theta[1][..., None, None])
        return missing.Theta(*theta)

    def compress_theta(self, mean: Array, covariance: Array) -> missing.Theta:
        if self.is_univariate:
            return missing.Theta(mean[..., 0], covariance[..., 0, 0])
        return missing.Theta(mean, covariance)
