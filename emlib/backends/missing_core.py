"""The core normal with missing values, for a θ stored as MissingNormalSchema describes."""

import numpy as np

from ..models import missing
from ..numerics import Array
from ..parameters.gaussian import MissingNormalSchema
from ..parameters.schema import Theta
from .factorization import factorize_covariances


class MissingCore:
    """Each step runs the core's code. A singular covariance gives NaN, not an exception."""

    def __init__(
        self, core: missing.MissingNormalModel, schema: MissingNormalSchema, resolution: Array
    ) -> None:
        self.core = core
        self.schema = schema
        self.resolution = resolution

    def e_step(self, theta: Theta) -> missing.Expected:
        return self.core.e_step(self._mask_singular(theta))

    def m_step(self, expected: missing.Expected) -> Theta:
        return self.schema.compress_theta(*self.core.m_step(expected))

    def loglik(self, theta: Theta) -> Array:
        return self.core.loglik(self._mask_singular(theta))

    def _mask_singular(self, theta: Theta) -> missing.Theta:
        """Replace each θ that has a singular Σ by NaN, which LAPACK passes through."""
        mean, covariance = self.schema.expand_theta(theta)
        _, half_log_det = factorize_covariances(covariance, self.resolution)
        singular = np.isnan(half_log_det)
        if singular.any():
            mean = np.where(singular[..., None], np.nan, mean)
            covariance = np.where(singular[..., None, None], np.nan, covariance)
        return missing.Theta(mean, covariance)
