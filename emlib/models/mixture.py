"""Bayes' rule for any mixture, from log_joint[..., i, j] = log P(row i, component j)."""

from typing import Any

import numpy as np
from numpy import ndarray


def compute_responsibilities(log_joint: ndarray) -> ndarray:
    """Return P(component j | row i). Subtracting each row's maximum prevents underflow."""
    joint = np.exp(log_joint - log_joint.max(axis=-1, keepdims=True))
    joint /= joint.sum(axis=-1, keepdims=True)
    return joint


def compute_log_marginals(log_joint: ndarray) -> ndarray:
    """Return log P(row i) = log Σⱼ P(row i, component j)."""
    largest = np.maximum(log_joint.max(axis=-1), np.finfo(float).min)
    return largest + np.log(np.exp(log_joint - largest[..., None]).sum(axis=-1))


class MixtureModel:
    """A subclass adds log_joint and m_step. Row i was observed counts[i] times."""

    counts: ndarray

    def e_step(self, theta: Any) -> ndarray:
        """Bayes' rule: r[..., i, j] = P(component j | row i)."""
        return compute_responsibilities(self.log_joint(theta))

    def loglik(self, theta: Any) -> ndarray:
        return compute_log_marginals(self.log_joint(theta)) @ self.counts

    def log_joint(self, theta: Any) -> ndarray:
        raise NotImplementedError
