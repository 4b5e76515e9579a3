"""Lesson 7: each row of x, shape (n, d), is multivariate normal. NaN is missing at random."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray


class Theta(NamedTuple):
    mean: ndarray  # (..., d)
    covariance: ndarray  # (..., d, d)


class Expected(NamedTuple):
    mean: ndarray  # of the table, with each missing value replaced by its conditional mean
    covariance: ndarray  # of the same table
    conditional_covariance: ndarray  # of the missing values, averaged over all the rows


class MissingNormalModel:
    def __init__(self, x: ndarray) -> None:
        self.n = len(x)
        self.groups = []  # the observed columns, and the rows that have exactly those
        for pattern in np.unique(np.isnan(x), axis=0):
            rows = x[(np.isnan(x) == pattern).all(axis=1)]
            self.groups.append((np.flatnonzero(~pattern), rows[:, ~pattern]))

    def e_step(self, theta: Theta) -> Expected:
        """Regress each row on its observed columns o: x̂ = μ + (xₒ − μₒ) Σₒₒ⁻¹ Σₒ."""
        mu, sigma = theta
        predictions = []
        conditional = np.zeros(sigma.shape)
        for observed, rows in self.groups:
            cross = sigma[..., observed, :]
            slopes = np.linalg.solve(cross[..., observed], cross)
            predictions.append((rows - mu[..., None, observed]) @ slopes)
            conditional += len(rows) * (sigma - cross.mT @ slopes)
        deviations = np.concatenate(predictions, axis=-2)
        shift = deviations.sum(axis=-2) / self.n
        deviations -= shift[..., None, :]
        return Expected(mu + shift, deviations.mT @ deviations / self.n, conditional / self.n)

    def m_step(self, expected: Expected) -> Theta:
        """The imputed table's mean and covariance, plus the conditional covariance."""
        sigma = expected.covariance + expected.conditional_covariance
        return Theta(expected.mean, (sigma + sigma.mT) / 2)

    def loglik(self, theta: Theta) -> ndarray:
        """Σ log N(xₒ | μₒ, Σₒₒ)."""
        total = np.zeros(theta.mean.shape[:-1])
        for observed, rows in self.groups:
            sigma = theta.covariance[..., observed[:, None], observed]
            deviations = (rows - theta.mean[..., None, observed]).mT
            squares = (deviations * np.linalg.solve(sigma, deviations)).sum(axis=(-2, -1))
            _, log_det = np.linalg.slogdet(2 * np.pi * sigma)
            total -= (len(rows) * log_det + squares) / 2
        return total
