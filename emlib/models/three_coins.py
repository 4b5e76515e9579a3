"""Lesson 2: three coins (Li Hang, 2012).

Coin A, heads with probability π, picks coin B or coin C, and only that coin's toss y is observed.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray


class Theta(NamedTuple):
    pi: ndarray
    p: ndarray
    q: ndarray


class ThreeCoinsModel:
    def __init__(self, y: ndarray) -> None:
        self.y = np.asarray(y)

    def e_step(self, theta: Theta) -> ndarray:
        """Bayes' rule: P(B) and P(C) for each toss."""
        joint_b, joint_c = self.compute_joint(theta)
        r_b = joint_b / (joint_b + joint_c)
        r_c = joint_c / (joint_b + joint_c)
        return np.stack([r_b, r_c], axis=-1)

    def m_step(self, r: ndarray) -> Theta:
        """Counting, with expected counts."""
        r_b = r[..., 0]
        r_c = r[..., 1]
        pi = r_b.sum(-1) / (r_b + r_c).sum(-1)
        p = (r_b * self.y).sum(-1) / r_b.sum(-1)
        q = (r_c * self.y).sum(-1) / r_c.sum(-1)
        return Theta(pi, p, q)

    def loglik(self, theta: Theta) -> ndarray:
        joint_b, joint_c = self.compute_joint(theta)
        return np.log(joint_b + joint_c).sum(axis=-1)

    def log_joint(self, theta: Theta) -> ndarray:
        return np.log(np.stack(self.compute_joint(theta), axis=-1))

    def compute_joint(self, theta: Theta) -> tuple[ndarray, ndarray]:
        """Return P(y, coin B) and P(y, coin C), for each toss."""
        y = self.y
        pi, p, q = (np.asarray(field)[..., None] for field in theta)
        joint_b = pi * p**y * (1 - p) ** (1 - y)
        joint_c = (1 - pi) * q**y * (1 - q) ** (1 - y)
        return joint_b, joint_c
