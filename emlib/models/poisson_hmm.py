"""Lesson 8: a series of counts, each from the current state's Poisson distribution."""

from typing import NamedTuple

from numpy import ndarray

from .hmm import HiddenMarkovModel
from .logarithms import log, log_factorial


class Theta(NamedTuple):
    initial: ndarray  # (..., k)
    transitions: ndarray  # (..., k, k)
    rates: ndarray  # (..., k)


class PoissonHMMModel(HiddenMarkovModel):
    theta_type = Theta

    def __init__(self, x: ndarray) -> None:
        super().__init__(x)
        self.log_factorials = log_factorial(self.x)

    def log_emission(self, rates: ndarray) -> ndarray:
        log_emit = self.x * log(rates) - rates
        log_emit -= self.log_factorials
        return log_emit
