"""Lesson 6: each count x comes from one of k Poisson distributions."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .logarithms import log, log_factorial
from .mixture import MixtureModel


class Theta(NamedTuple):
    weights: ndarray  # (..., k)
    rates: ndarray  # (..., k)


class PoissonMixtureModel(MixtureModel):
    def __init__(self, x: ndarray, counts: ndarray | None = None) -> None:
        self.x = np.asarray(x)
        self.counts = np.ones(len(x)) if counts is None else np.asarray(counts)
        self.log_factorials = log_factorial(self.x)

    def m_step(self, r: ndarray) -> Theta:
        """w = Σ r / n  and  λ = Σ r x / Σ r."""
        sizes = self.counts @ r
        weights = sizes / sizes.sum(axis=-1, keepdims=True)
        return Theta(weights, (self.counts * self.x) @ r / sizes)

    def log_joint(self, theta: Theta) -> ndarray:
        """log [w · λˣ exp(−λ) / x!], shape (..., n, k)."""
        rates = theta.rates[..., None]
        log_like = self.x * log(rates) - rates - self.log_factorials
        return (log(theta.weights)[..., None] + log_like).mT
