"""Lesson 3: genetic linkage (Dempster, Laird & Rubin, 1977).

Four classes have probabilities ½ + t/4, (1 − t)/4, (1 − t)/4 and t/4.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .logarithms import log, log_factorial


class Theta(NamedTuple):
    t: ndarray


class LinkageModel:
    def __init__(self, counts: ndarray) -> None:
        self.counts = np.asarray(counts)
        self.log_coefficient = log_factorial(self.counts.sum()) - log_factorial(self.counts).sum()

    def e_step(self, theta: Theta) -> ndarray:
        """z: how many animals of class 1 are expected in its t/4 part."""
        return self.counts[0] * theta.t / (2 + theta.t)

    def m_step(self, z: ndarray) -> Theta:
        _, x2, x3, x4 = self.counts
        return Theta((z + x4) / (z + x4 + x2 + x3))

    def loglik(self, theta: Theta) -> ndarray:
        t = theta.t
        x1, x2, x3, x4 = self.counts
        terms = x1 * log(1 / 2 + t / 4) + (x2 + x3) * log((1 - t) / 4) + x4 * log(t / 4)
        return self.log_coefficient + terms
