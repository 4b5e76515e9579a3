"""The EM algorithm. Read this file first, and then a model, such as models/two_coins.py.

A model holds its data and has three methods: e_step(θ), m_step(expected) and loglik(θ).
θ is a named tuple of numbers or arrays. This file and models/ need only NumPy.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any

import numpy as np

Model = Any  # any object with the three methods
Theta = tuple[Any, ...]

MAX_ITER = 10_000
TOL = 1e-8
ROUNDING_ERROR = 1e-11  # a change this small that has stopped shrinking is floating-point noise


class Status(Enum):
    CONVERGED = auto()
    MAX_ITER_REACHED = auto()
    NOT_FINITE = auto()


def em_step(model: Model, theta: Theta) -> Theta:
    """Return θ after one iteration."""
    expected = model.e_step(theta)
    return model.m_step(expected)


def flatten_theta(theta: Theta) -> np.ndarray:
    return np.concatenate(theta, axis=None)


def is_near_limit(change: Any, next_change: Any, tol: float, noise: float = ROUNDING_ERROR) -> Any:
    """Changes of size δ that shrink by a factor ρ add up to δ / (1 − ρ): see lesson 6.

    That sum must be within tol, plus rounding. If the changes do not shrink, they must be noise.
    """
    rho = next_change / (change + 1e-300)  # so that 0/0 is 0
    return np.where(rho < 1, change <= tol * (1 - rho) + 1e-15, next_change <= noise)


def has_converged(path: list[Theta], tol: float) -> bool:
    """Return whether the last two steps show that the θ before them is within tol of its limit."""
    last_three = [flatten_theta(theta) for theta in path[-3:]]
    change, next_change = np.abs(np.diff(last_three, axis=0)).max(axis=1)
    return bool(is_near_limit(change, next_change, tol))


def run_em(
    model: Model,
    start: Theta,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    step: Callable[[Model, Theta], Theta] = em_step,
    stopping_rule: Callable[[list[Theta], float], bool] = has_converged,
) -> tuple[list[Theta], Status]:
    """Return θ at each iteration, and the reason for stopping. tol=0 runs max_iter iterations.

    The two extra steps that confirm convergence are left out of the path.
    """
    path = [start]
    for _ in range(max_iter + 2 if tol > 0 else max_iter):
        theta = step(model, path[-1])
        if not np.isfinite(flatten_theta(theta)).all():
            return path, Status.NOT_FINITE
        path.append(theta)
        if tol > 0 and len(path) >= 3 and stopping_rule(path, tol):
            return path[:-2], Status.CONVERGED
    return path[: max_iter + 1], Status.MAX_ITER_REACHED
