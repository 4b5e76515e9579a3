"""Lesson 1: two coins (Do & Batzoglou, 2008).

For each set of tosses, coin A or coin B is picked with probability ½.
θ = (a, b) holds their probabilities of heads.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .logarithms import log, log_choose, log_one_minus


class Theta(NamedTuple):
    a: ndarray
    b: ndarray


class TwoCoinsModel:
    def __init__(self, heads: ndarray, tails: ndarray) -> None:
        self.heads = np.asarray(heads)
        self.tails = np.asarray(tails)
        self.log_coefficients = log_choose(self.heads + self.tails, self.heads)

    def e_step(self, theta: Theta) -> ndarray:
        """Bayes' rule: P(A) and P(B) for each set."""
        log_a = self.log_like(theta.a)
        log_b = self.log_like(theta.b)
        larger = np.maximum(log_a, log_b)  # stops underflow
        like_a = np.exp(log_a - larger)
        like_b = np.exp(log_b - larger)
        r_a = like_a / (like_a + like_b)
        r_b = like_b / (like_a + like_b)
        return np.stack([r_a, r_b], axis=-1)

    def m_step(self, r: ndarray) -> Theta:
        """Expected heads, over expected tosses."""
        r_a = r[..., 0]
        r_b = r[..., 1]
        a_heads = r_a @ self.heads
        a_tails = r_a @ self.tails
        b_heads = r_b @ self.heads
        b_tails = r_b @ self.tails
        a = a_heads / (a_heads + a_tails)
        b = b_heads / (b_heads + b_tails)
        return Theta(a, b)

    def loglik(self, theta: Theta) -> ndarray:
        """Σ log [½ P(heads | a) + ½ P(heads | b)]."""
        log_joint = self.log_joint(theta)
        return np.logaddexp(log_joint[..., 0], log_joint[..., 1]).sum(axis=-1)

    def log_joint(self, theta: Theta) -> ndarray:
        """log [½ P(heads | coin)], for each set and coin."""
        log_likes = np.stack([self.log_like(theta.a), self.log_like(theta.b)], axis=-1)
        return np.log(0.5) + self.log_coefficients[:, None] + log_likes

    def log_like(self, p: ndarray) -> ndarray:
        """The log of p**heads * (1 - p)**tails, for each set."""
        return log(p)[..., None] * self.heads + log_one_minus(p)[..., None] * self.tails
