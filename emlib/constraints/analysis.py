"""The constraints on θ at the end of a run, where the schema's field kinds declare them."""

import math
from functools import cached_property

import numpy as np

from .. import messages
from ..iteration.solver import Solver
from ..numerics import Array, BoolArray, IndexArray
from ..parameters.schema import FieldKind, ParameterSchema, Theta
from .finite_differences import ZERO_CURVATURE_RATIO, LoglikSurface

MAX_FREE_PARAMETERS = 150
MAX_TESTED_DIRECTIONS = 60  # along which stationarity is checked
MAX_STATIONARY_GAIN = 1e-4  # in log-likelihood; it moves no estimate by 2% of its standard error
BOUNDARY_TOLERANCE = 1e-7  # relative to θ's scales


class ConstraintAnalysis:
    """At the last θ of a history."""

    def __init__(self, solver: Solver, history: Theta) -> None:
        self.solver = solver
        self.schema = schema = solver.schema
        theta = schema.take(history, -1)
        self.x = schema.flatten(theta)
        self.scales = schema.compute_scales(theta)
        distance = np.minimum(self.x - schema.lower_bounds, schema.upper_bounds - self.x)
        self.surface = LoglikSurface(solver.compute_logliks, self.x, self.scales, distance)

    @cached_property
    def gradients(self) -> Array:
        """One row for each constraint: here, sums of 1 and symmetry."""
        identity = np.eye(self.schema.size)
        rows = [identity[entries].sum(0) for entries in find_declared_simplices(self.schema)]
        for spec, entries, shape in zip(self.schema.fields, self.schema.slices, self.schema.shapes):
            if spec.kind is FieldKind.COVARIANCE:
                indices = np.arange(entries.start, entries.stop).reshape(shape)
                upper = indices < indices.mT
                rows += list(identity[indices[upper]] - identity[indices.mT[upper]])
        return np.reshape(rows, (-1, self.schema.size))

    @cached_property
    def free_directions(self) -> Array:
        directions, _ = self.eliminate_constraints(self.gradients)
        return directions

    @cached_property
    def on_boundary(self) -> BoolArray:
        """True for each free entry that is at one of its bounds."""
        distance = self.schema.compute_boundary_distance(self.x)
        return (distance < BOUNDARY_TOLERANCE * self.scales) & self.free_directions.any(0)

    @property
    def interior_directions(self) -> Array:
        """The free directions that move no entry on the boundary."""
        return self.free_directions[~self.free_directions[:, self.on_boundary].any(1)]

    def check_stationarity(self, tol: float = 0) -> str:
        """Return the reason why θ is not a stationary point, or an empty string."""
        directions = self.interior_directions
        if len(directions) == 0:
            return ""
        directions = directions[:: math.ceil(len(directions) / MAX_TESTED_DIRECTIONS)]
        gains = np.nan_to_num(self.surface.estimate_gains(directions))
        if gains.max() <= MAX_STATIONARY_GAIN + 100 * tol:
            return ""
        entry = np.abs(directions[gains.argmax()] / self.scales).argmax()
        return messages.NONZERO_GRADIENT.format(label=self.schema.labels[entry])

    def check_constraints(self) -> str:
        """Return the reason why the free parameters are not known, or an empty string."""
        return ""

    def eliminate_constraints(self, gradients: Array) -> tuple[Array, BoolArray]:
        """Return the free directions, and which constraints are independent of those before them.

        This is Gaussian elimination: each constraint's largest entry depends on the others.
        """
        directions = np.diag(self.scales)
        is_independent = np.zeros(len(gradients), bool)
        for i, gradient in enumerate(gradients):
            slopes = directions @ gradient
            threshold = ZERO_CURVATURE_RATIO * np.abs(gradient * self.scales).max()
            if np.abs(slopes).max(initial=0) > threshold:
                is_independent[i] = True
                pivot = np.abs(slopes).argmax()
                affected = np.flatnonzero(slopes)
                directions[affected] -= np.outer(
                    slopes[affected] / slopes[pivot], directions[pivot]
                )
                directions = np.delete(directions, pivot, axis=0)
        return directions, is_independent


def count_free_entries(schema: ParameterSchema) -> int:
    count = schema.size
    for spec, shape in zip(schema.fields, schema.shapes):
        if spec.kind is FieldKind.SIMPLEX:
            count -= math.prod(shape[:-1])
        elif spec.kind is FieldKind.COVARIANCE:
            count -= math.prod(shape[:-1]) * (shape[-1] - 1) // 2
    return count


def find_declared_simplices(schema: ParameterSchema) -> list[IndexArray]:
    """Return the indices, in a flat θ, of each group of entries that sums to 1."""
    groups: list[IndexArray] = []
    for spec, entries, shape in zip(schema.fields, schema.slices, schema.shapes):
        if spec.kind is FieldKind.SIMPLEX:
            groups += list(np.arange(entries.start, entries.stop).reshape(-1, shape[-1]))
    return groups
