"""Lesson 8: a series of tosses, 1 for heads, each made with the current state's coin."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .hmm import HiddenMarkovModel
from .logarithms import log, log_one_minus


class Theta(NamedTuple):
    initial: ndarray  # (..., k)
    transitions: ndarray  # (..., k, k)
    p: ndarray  # (..., k)


class CoinHMMModel(HiddenMarkovModel):
    theta_type = Theta

    def log_emission(self, p: ndarray) -> ndarray:
        return np.where(self.x == 1, log(p), log_one_minus(p))
