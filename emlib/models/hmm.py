"""Lesson 8: a hidden Markov model, fitted by Baum–Welch. A subclass adds the emissions.

θ holds the first state's probabilities, the transitions, and each state's mean observation.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray


class Expected(NamedTuple):
    r: ndarray  # P(state j at time t | all the data), shape (..., time, k)
    moves: ndarray  # the expected number of transitions from state i to state j


def run_forward_backward(w: ndarray, a: ndarray, emit: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    """Return r, the expected transitions and c, given emit[t, ..., j] = P(xₜ | state j)."""
    alpha = np.empty(emit.shape)
    beta = np.ones(emit.shape)
    c = np.empty(emit[..., :1].shape)  # P(xₜ | the observations before it)
    predicted = w
    for t in range(len(emit)):
        joint = predicted * emit[t]
        c[t] = joint.sum(axis=-1, keepdims=True)
        alpha[t] = joint / c[t]
        predicted = (alpha[t][..., None, :] @ a)[..., 0, :]
    for t in reversed(range(len(emit) - 1)):
        beta[t] = (a @ (emit[t + 1] * beta[t + 1])[..., None])[..., 0] / c[t + 1]
    moves = a * (np.moveaxis(alpha[:-1], 0, -1) @ np.moveaxis((emit * beta / c)[1:], 0, -2))
    return alpha * beta, moves, c[..., 0]


class HiddenMarkovModel:
    theta_type: Any  # a named tuple

    def __init__(self, x: ndarray) -> None:
        self.x = np.asarray(x)

    def e_step(self, theta: tuple[ndarray, ...]) -> Expected:
        r, moves, _ = self.run_passes(theta)
        return Expected(r, moves)

    def m_step(self, expected: Expected) -> tuple[ndarray, ...]:
        """w = r at time 0,  Aᵢⱼ = movesᵢⱼ / Σⱼ movesᵢⱼ,  and each mean = Σ r x / Σ r."""
        r, moves = expected
        initial = r[..., 0, :] / r[..., 0, :].sum(axis=-1, keepdims=True)
        transitions = moves / moves.sum(axis=-1, keepdims=True)
        means = np.minimum(self.x @ r / r.sum(axis=-2), self.x.max())  # rounding may exceed it
        return self.theta_type(initial, transitions, means)

    def loglik(self, theta: tuple[ndarray, ...]) -> ndarray:
        """Σ log c."""
        _, _, loglik = self.run_passes(theta)
        return loglik

    def run_passes(self, theta: tuple[ndarray, ...]) -> tuple[ndarray, ndarray, ndarray]:
        """Return r, the expected transitions and the log-likelihood."""
        initial, transitions, means = theta
        log_emit = np.moveaxis(self.log_emission(means[..., None]), -1, 0)
        largest = log_emit.max(axis=-1)  # subtracted against underflow, and added back below
        emit = np.exp(log_emit - largest[..., None])
        r, moves, c = run_forward_backward(initial, transitions, emit)
        return np.moveaxis(r, 0, -2), moves, (np.log(c) + largest).sum(axis=0)

    def log_emission(self, means: ndarray, /) -> ndarray:
        """log P(xₜ | state j), shape (..., k, time)."""
        raise NotImplementedError
