"""Lessons 2, 9 and 11: each row comes from one of k components, which has a coin for each column.

heads has shape (n,) or (n, d). tosses has one value for each row, or for each entry of heads.
`prior` is lesson 4's pseudocount c.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .logarithms import log, log_choose, log_one_minus
from .mixture import MixtureModel


class Theta(NamedTuple):
    weights: ndarray  # (..., k)
    p: ndarray  # (..., k) or (..., k, d)


class BinomialMixtureModel(MixtureModel):
    def __init__(
        self, heads: ndarray, tosses: ndarray, counts: ndarray | None = None, prior: float = 0
    ) -> None:
        self.coin_shape = np.shape(heads)[1:]
        self.heads = np.reshape(heads, (len(heads), -1))
        self.tosses = np.reshape(tosses, (len(tosses), -1))
        self.tails = self.tosses - self.heads
        self.counts = np.ones(len(heads)) if counts is None else np.asarray(counts)
        self.prior = prior
        self.log_coefficients = np.zeros(len(heads))
        if self.tosses.max() > 1:  # otherwise every coefficient is 1
            self.log_coefficients = log_choose(self.tosses, self.heads).sum(axis=1)

    def m_step(self, r: ndarray) -> Theta:
        """w = Σ r / n  and  p = (expected heads + c) / (expected tosses + 2c)."""
        weighted = r.mT * self.counts
        sizes = weighted.sum(axis=-1)
        p = (weighted @ self.heads + self.prior) / (weighted @ self.tosses + 2 * self.prior)
        p = np.minimum(p, np.nextafter(1, 0) if self.prior else 1)  # rounding may exceed it
        weights = sizes / sizes.sum(axis=-1, keepdims=True)
        return Theta(weights, p.reshape(weights.shape + self.coin_shape))

    def log_joint(self, theta: Theta) -> ndarray:
        """log [w · binomial coefficients · Π p**heads (1 − p)**tails], shape (..., n, k)."""
        p = theta.p.reshape(*theta.weights.shape, -1)
        log_like = log(p) @ self.heads.T + log_one_minus(p) @ self.tails.T
        return (log(theta.weights)[..., None] + self.log_coefficients + log_like).mT

    def log_prior(self, theta: Theta) -> ndarray:
        """Σ c log p(1 − p), which leaves out a constant."""
        p = theta.p.reshape(*theta.weights.shape[:-1], -1)
        return self.prior * (log(p) + log_one_minus(p)).sum(axis=-1)
