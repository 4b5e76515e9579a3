"""Lesson 5: each row of x, shape (n, d), comes from one of k Gaussians.

`covariance` is "full", "tied", "diag" or "spherical". The prior adds c = `prior` pseudo-
observations to each covariance. Their own covariance Ψ has the diagonal `psi`.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .logarithms import LOG_2PI, log
from .mixture import MixtureModel


class Theta(NamedTuple):
    weights: ndarray  # (..., k)
    means: ndarray  # (..., k, d)
    covariances: ndarray  # (..., k, d, d)


class GaussianMixtureModel(MixtureModel):
    def __init__(
        self,
        x: ndarray,
        counts: ndarray | None = None,
        covariance: str = "full",
        prior: float = 0,
        psi: ndarray | float = 1,
    ) -> None:
        self.x = np.asarray(x)
        self.counts = np.ones(len(x)) if counts is None else np.asarray(counts)
        self.covariance = covariance
        self.prior = prior
        self.psi = psi

    def m_step(self, r: ndarray) -> Theta:
        """nⱼ = Σ r,  wⱼ = nⱼ / n,  μⱼ = Σ r x / nⱼ,  Σⱼ = Σ r (x − μⱼ)(x − μⱼ)ᵀ / nⱼ."""
        weighted = r.mT * self.counts
        sizes = weighted.sum(axis=-1, keepdims=True)
        weights = sizes[..., 0] / sizes.sum(axis=-2)
        means = weighted @ self.x / sizes
        deviations = self.x.T - means[..., None]  # (..., k, d, n)
        scatter = (deviations * weighted[..., None, :]) @ deviations.mT
        return Theta(weights, means, self.estimate_covariances(scatter, sizes[..., None]))

    def estimate_covariances(self, scatter: ndarray, sizes: ndarray) -> ndarray:
        """Σ = (scatter + cΨ) / (nⱼ + c), restricted to the covariance type."""
        k, d = scatter.shape[-3:-1]
        if self.covariance == "tied":  # an empty component has no mean, and adds no scatter
            scatter = np.where(sizes == 0, 0, scatter).sum(axis=-3, keepdims=True).repeat(k, -3)
            sizes = sizes.sum(axis=-3, keepdims=True)
        if self.prior > 0:
            scatter = np.where(sizes == 0, 0, scatter) + self.prior * self.psi * np.eye(d)
            sizes = sizes + self.prior
        if self.covariance == "diag":
            scatter = scatter * np.eye(d)
        if self.covariance == "spherical":
            scatter = np.linalg.trace(scatter)[..., None, None] / d * np.eye(d)
        return scatter / sizes

    def log_joint(self, theta: Theta) -> ndarray:
        """log wⱼ − ½ log det 2πΣⱼ − ½ (xᵢ − μⱼ)ᵀ Σⱼ⁻¹ (xᵢ − μⱼ), shape (..., n, k)."""
        precisions, log_det = self.invert_covariances(theta.covariances)
        deviations = self.x.T - theta.means[..., None]
        squared_distances = (deviations * (precisions @ deviations)).sum(axis=-2)
        log_scale = log(theta.weights) - 0.5 * (log_det + self.x.shape[1] * LOG_2PI)
        return (log_scale[..., None] - 0.5 * squared_distances).mT

    def log_prior(self, theta: Theta) -> ndarray:
        """−c/2 [log det Σ + trace ΨΣ⁻¹] for each distinct Σ, which leaves out a constant."""
        precisions, log_det = self.invert_covariances(theta.covariances)
        terms = -self.prior / 2 * (log_det + np.linalg.trace(self.psi * precisions))
        return terms[..., 0] if self.covariance == "tied" else terms.sum(axis=-1)

    def invert_covariances(self, covariances: ndarray) -> tuple[ndarray, ndarray]:
        """Return Σ⁻¹ and log det Σ."""
        return np.linalg.inv(covariances), np.linalg.slogdet(covariances).logabsdet
