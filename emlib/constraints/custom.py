"""The constraints on a user's θ: those that the class declares, or else those found by trial."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from .. import messages
from ..iteration.custom_solver import CustomSolver
from ..numerics import Array, BoolArray, IndexArray
from ..parameters.schema import Theta
from .analysis import BOUNDARY_TOLERANCE, MAX_FREE_PARAMETERS, ConstraintAnalysis
from .finite_differences import TARGET_DECREASE, ZERO_CURVATURE_RATIO
from .relations import EQUALITY_TOLERANCE, MAX_PROBED_ENTRIES, StepProbes

MIN_SIGNIFICANT_GAIN = 1e-8  # in log-likelihood: far more than convergence and rounding leave
VIOLATION_TOLERANCE = 1e-5  # relative to a declared constraint's terms
GRADIENT_STEP = 1e-6  # relative to θ's scales
PROJECTION_STEPS = 3


class CustomConstraints(ConstraintAnalysis):
    """The bounds are not known, so a 0 or a 1 is on the boundary only if loglik slopes there."""

    solver: CustomSolver

    @cached_property
    def near_boundary(self) -> BoolArray:
        return self.schema.compute_boundary_distance(self.x) < BOUNDARY_TOLERANCE

    @cached_property
    def on_boundary(self) -> BoolArray:
        candidates = self.near_boundary & self.free_directions.any(0)
        if not candidates.any():
            return candidates
        directions = self.free_directions[self.free_directions[:, candidates].any(1)]
        is_stationary = self.surface.estimate_gains(directions) < MIN_SIGNIFICANT_GAIN
        return candidates & directions[~is_stationary].any(0)

    def check_parameter_count(self) -> str:
        """Return the reason why the free directions cannot be counted for BIC, if there is one."""
        return self.check_constraints()

    def find_simplices(self) -> list[IndexArray]:
        """Return the indices of each group of entries that must sum to 1."""
        groups = []
        for gradient in self.gradients:
            entries = np.flatnonzero(gradient)
            is_sum = len(entries) > 1 and np.allclose(gradient[entries], gradient.max())
            if is_sum and np.isclose(self.x[entries].sum(), 1):
                groups.append(entries)
        return groups

    def compute_normal_steps(self, gradients: Array) -> Array:
        """For each constraint, return the shortest step that changes it by 1 and no other."""
        steps = np.linalg.pinv(gradients * self.scales).T
        is_significant = abs(steps) > EQUALITY_TOLERANCE * abs(steps).max(1, keepdims=True)
        return np.where(is_significant, steps, 0) * self.scales


class DeclaredConstraints(CustomConstraints):
    """`constraints(theta)` returns the quantities that must be 0."""

    def __init__(
        self, solver: CustomSolver, history: Theta, constraints: Callable[[object], object]
    ) -> None:
        super().__init__(solver, history)
        self._constraints = constraints
        self.surface = self.surface._replace(compute_logliks=self._compute_projected_logliks)

    @cached_property
    def gradients(self) -> Array:
        steps = np.diag(GRADIENT_STEP * self.scales)
        changes = [
            self._evaluate_constraints(self.x + step) - self._evaluate_constraints(self.x - step)
            for step in steps
        ]
        return np.transpose(changes) / (2 * steps.diagonal())

    def check_stationarity(self, tol: float = 0) -> str:
        return self.check_constraints() or super().check_stationarity(tol)

    def check_constraints(self) -> str:
        tolerances = VIOLATION_TOLERANCE * (np.abs(self.gradients) @ self.scales)
        violated = np.abs(self._evaluate_constraints(self.x)) > tolerances
        if violated.any():
            return messages.CONSTRAINT_VIOLATED.format(number=violated.argmax() + 1)
        return ""

    def _evaluate_constraints(self, x: Array) -> Array:
        values = self._constraints(self.solver.schema.format_vector(x))
        if not isinstance(values, list | tuple | np.ndarray):
            raise ValueError(f"constraints must return a list, not {values!r}.")
        return np.concatenate([[], *values], axis=None, dtype=float)

    def _compute_projected_logliks(self, x: Array) -> Array:
        """A straight step leaves a curved constraint, so project back onto it first."""
        if len(self.gradients) > 0:
            normal_steps = self.compute_normal_steps(self.gradients)
            for _ in range(PROJECTION_STEPS):
                x = x - np.array([self._evaluate_constraints(row) for row in x]) @ normal_steps
        return self.solver.compute_logliks(x)


class InferredConstraints(CustomConstraints):
    """Those relations that the M-step satisfies near θ, and that the log-likelihood confirms.

    Across a real constraint, loglik has a slope or no maximum. Any other relation is a coincidence
    of these data if a step from far away violates it, and is otherwise undecided.
    """

    def __init__(self, solver: CustomSolver, history: Theta) -> None:
        super().__init__(solver, history)
        start = self.schema.flatten(self.schema.take(history, 0))
        self.undecided_relations: list[Array] = []
        self.gradients = self._select_constraints(StepProbes(solver, start, self.x))

    def check_stationarity(self, tol: float = 0) -> str:
        if self.schema.size > MAX_PROBED_ENTRIES:
            return ""
        return super().check_stationarity(tol)

    def check_constraints(self) -> str:
        if self.schema.size > MAX_PROBED_ENTRIES or len(self.free_directions) > MAX_FREE_PARAMETERS:
            return _add_advice("θ has too many entries for its constraints to be found by trial")
        if self.undecided_relations:
            labels = [self.schema.labels[i] for i in np.flatnonzero(self.undecided_relations[0])]
            return _add_advice(f"the data do not show whether {', '.join(labels)} are free")
        return ""

    def check_parameter_count(self) -> str:
        reason = self.check_constraints()
        if reason:
            return reason
        if self.check_stationarity():
            return _add_advice(
                "θ is not a stationary point of loglik, so its constraints cannot be found by trial"
            )
        if len(self.interior_directions) > 0 and not self._has_maximum(self.interior_directions):
            return _add_advice(
                "loglik does not decrease in every direction, so θ may have fewer free entries"
            )
        return ""

    def _select_constraints(self, probes: StepProbes) -> Array:
        relations = probes.find_relations()
        _, is_independent = self.eliminate_constraints(relations)
        relations = relations[is_independent]
        is_constraint = np.ones(len(relations), bool)
        normal_steps = self.compute_normal_steps(relations)
        for i, relation in enumerate(relations):
            entries = relation != 0
            is_violated = probes.is_violated_from_far(relation)
            if is_violated and self.near_boundary[entries].any():  # the slope is the boundary's
                is_constraint[i] = False
            elif (self.surface.estimate_gains(normal_steps[[i]]) > MIN_SIGNIFICANT_GAIN).all():
                continue
            elif self._has_maximum(np.eye(len(self.x))[entries]):
                is_constraint[i] = False
                if not is_violated:
                    self.undecided_relations.append(relation)
        return relations[is_constraint]

    def _has_maximum(self, directions: Array) -> bool:
        _, curvatures = self.surface.find_principal_axes(directions)
        return bool(curvatures[0] > ZERO_CURVATURE_RATIO * max(curvatures[-1], TARGET_DECREASE))


def _add_advice(reason: str) -> str:
    return f"{reason}. To say which entries are free, {messages.DECLARE_CONSTRAINTS}."
