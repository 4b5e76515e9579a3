"""The Gaussian mixture's equations on blocks of rows, so that memory does not grow as k·d·n.

A diagonal Σ stays a column of variances, shape (d, 1). `points` has shape (d, n).
"""

import numpy as np

from ..models.gaussian import GaussianMixtureModel
from ..models.logarithms import LOG_2PI, log
from ..models.mixture import MixtureModel
from ..numerics import Array, apply_matrix, split_blocks
from ..parameters.gaussian import GaussianSchema
from ..parameters.schema import Theta
from .factorization import factorize_covariances

MIN_BLOCK_LENGTH = 256


def compute_log_joint(
    points: Array, weights: Array, mu: Array, sigma: Array, resolution: Array
) -> Array:
    """Return log [w · N(x | μ, Σ)], shape (..., k, n)."""
    whitening, half_log_det = factorize_covariances(sigma, resolution)
    log_joint = np.empty((*mu.shape[:-1], points.shape[1]))
    for block in split_blocks(points.shape[1], mu.size, MIN_BLOCK_LENGTH):
        z = apply_matrix(whitening, points[:, block] - mu[..., None])
        log_joint[..., block] = np.einsum("...dn,...dn->...n", z, z)
    log_joint *= -0.5
    log_joint += (log(weights) - half_log_det - len(points) / 2 * LOG_2PI)[..., None]
    return log_joint


def estimate_moments(points: Array, r: Array, is_diagonal: bool) -> tuple[Array, Array, Array]:
    """Return each component's size, mean and covariance, from r of shape (..., k, n)."""
    sizes = r.sum(-1)
    mu = r @ points.T / sizes[..., None]
    scatter = np.zeros((*mu.shape, 1 if is_diagonal else len(points)))
    for block in split_blocks(points.shape[1], mu.size, MIN_BLOCK_LENGTH):
        deviations = (points[:, block] - mu[..., None]) * np.sqrt(r[..., None, block])
        if is_diagonal:
            scatter += np.vecdot(deviations, deviations)[..., None]
        else:
            scatter += deviations @ deviations.mT
    return sizes, mu, scatter / sizes[..., None, None]


class GaussianBlocks(MixtureModel):
    def __init__(self, core: GaussianMixtureModel, schema: GaussianSchema) -> None:
        self.points = core.x.T
        self.counts = core.counts
        self.prior = core.prior
        self.psi = np.broadcast_to(core.psi, schema.d)
        self.schema = schema

    def m_step(self, r: Array) -> Theta:
        moments = estimate_moments(self.points, r.mT * self.counts, self.schema.is_diagonal)
        return self.estimate_theta(*moments)

    def estimate_theta(self, sizes: Array, mu: Array, sigma: Array) -> Theta:
        """Finish an M-step. The prior gives (nⱼ Σ + c Ψ) / (nⱼ + c), with nⱼ = n for a tied Σ."""
        if self.prior > 0:
            row_counts = sizes.sum(-1, keepdims=True) if self.schema.is_tied else sizes
            row_counts = row_counts[..., None, None]
            scatter = np.where(row_counts == 0, 0, row_counts * sigma)
            prior_scatter = self.prior * self.psi[:, None] * self.schema.identity
            sigma = (scatter + prior_scatter) / (row_counts + self.prior)
        return self.schema.build_theta(sizes, mu, sigma)

    def log_joint(self, theta: Theta) -> Array:
        mu = self.schema.get_means(theta)
        sigma = self.schema.get_covariances(theta)
        return compute_log_joint(self.points, theta[0], mu, sigma, self.schema.resolution).mT

    def log_prior(self, theta: Theta) -> Array:
        sigma = self.schema.get_covariances(theta)
        whitening, half_log_det = factorize_covariances(sigma, self.schema.resolution)
        precisions = (whitening**2).sum(-1 if self.schema.is_diagonal else -2)  # diagonal of Σ⁻¹
        terms = -self.prior * (half_log_det + precisions @ self.psi / 2)
        return terms[..., 0] if self.schema.is_tied else terms.sum(-1)
