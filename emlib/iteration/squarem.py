"""SQUAREM (Varadhan & Roland, 2008), as another `step` for the loop in em.py. See lesson 6.

Every third step starts from an extrapolation along the curve that the two before it traced. A good
extrapolation along a narrow ridge often lowers the objective slightly, and the next one more than
recovers it. So the iterates may decrease, while the estimate stays at the best point so far.
"""

import numpy as np

from ..numerics import Array, BoolArray
from ..parameters.schema import Theta
from ..termination import Run, TerminationStatus
from .solver import Solver

MAX_DECREASE = 1.0  # how far below the best objective an extrapolation may end
MAX_CONSECUTIVE_DECREASES = 8  # maximum consecutive SQUAREM steps below the best objective
MAX_BACKTRACKS = 6
TIE_TOLERANCE = 1e-14  # relative difference between objectives that is rounding error


class Squarem:
    """The state of one run, or of a batch of runs."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self.recent_thetas: list[Theta] = []
        self.best_x = np.array(np.nan)
        self.best_objective = np.array(-np.inf)
        self.alpha_limit = np.array(4.0)
        self.max_accepted_alpha = np.array(1.0)
        self.decrease_count = np.array(0)

    def run(self, start: Theta, max_iter: int, tol: float) -> Run:
        """Return the run, with each θ below the best so far replaced by that best."""
        schema = self.solver.schema
        path, status = self.solver.run_loop(start, max_iter, tol, self.step, self.has_converged)
        history = schema.stack(path)
        objectives = schema.evaluate_rows(self.solver.compute_objective, schema.flatten(history))
        best = np.fmax.accumulate(objectives)
        is_worse = objectives < best - TIE_TOLERANCE * np.abs(best)
        if status is TerminationStatus.NOT_FINITE:  # the last two θ show what failed
            is_worse[-2:] = False
        indices = np.maximum.accumulate(np.where(is_worse, 0, np.arange(len(path))))
        return Run(schema.take(history, indices), status)

    def step(self, theta: Theta) -> Theta:
        self.recent_thetas.append(theta)
        if len(self.recent_thetas) < 3:
            return self.solver.step(theta)
        schema = self.solver.schema
        first, second, third = map(schema.flatten, self.recent_thetas)
        scales = schema.compute_scales(self.recent_thetas[0])
        self.recent_thetas.clear()
        if self.best_x.ndim == 0:
            self.best_x = third
            self.best_objective = self.solver.compute_objective(theta)

        u = second - first
        v = (third - second) - u
        alpha = np.sqrt(((u / scales) ** 2).sum(-1) / ((v / scales) ** 2).sum(-1))
        alpha = np.fmin(np.fmax(alpha, 1), self.alpha_limit)
        for _ in range(MAX_BACKTRACKS):  # θ + 2αu + α²v, written from its value at α = 1
            extrapolated = third + (alpha[..., None] - 1) * (2 * u + (alpha[..., None] + 1) * v)
            allowed = schema.allows_extrapolation(extrapolated, third)
            if allowed.all():
                break
            alpha = np.where(allowed, alpha, (alpha + 1) / 2)
        candidate = self.solver.step(schema.unflatten(_select_rows(allowed, extrapolated, third)))
        objective = self.solver.compute_objective(candidate)
        return schema.unflatten(
            self._accept_or_revert(schema.flatten(candidate), objective, alpha, third)
        )

    def has_converged(self, path: list[Theta], tol: float) -> bool:
        """α is about 1 / (1 − ρ), and reveals a slow direction that two steps may hide."""
        return self.solver.has_converged(path, tol / float(self.max_accepted_alpha))

    def _accept_or_revert(
        self, candidate: Array, objective: Array, alpha: Array, third: Array
    ) -> Array:
        """Return the candidate or, if its objective is too low, the θ before the decrease."""
        is_best = objective >= self.best_objective - TIE_TOLERANCE * np.abs(self.best_objective)
        may_continue = is_best | (self.decrease_count < MAX_CONSECUTIVE_DECREASES)
        accepted = (objective > self.best_objective - MAX_DECREASE) & may_continue
        fallback = _select_rows(self.decrease_count == 0, third, self.best_x)
        self.best_x = _select_rows(is_best, candidate, fallback)
        self.best_objective = np.where(is_best, objective, self.best_objective)
        self.decrease_count = np.where(is_best | ~accepted, 0, self.decrease_count + 1)
        raised_limit = np.fmax(self.alpha_limit, 4 * alpha)
        self.alpha_limit = np.where(accepted, raised_limit, np.fmax(alpha / 4, 1))
        self.max_accepted_alpha = np.fmax(self.max_accepted_alpha, np.where(accepted, alpha, 1))
        return _select_rows(accepted, candidate, fallback)


def _select_rows(condition: BoolArray, if_true: Array, if_false: Array) -> Array:
    return np.where(condition[..., None], if_true, if_false)
