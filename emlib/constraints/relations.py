"""Trial steps of a user's class, and the linear relations that all their results satisfy."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..iteration.custom_solver import CustomSolver
from ..numerics import Array, BoolArray, IndexArray
from ..parameters.schema import ParameterSchema

MAX_PROBED_ENTRIES = 1000  # of θ
# A trial shrinks each entry of θ by a random factor, whose log is at most one of these.
NEAR_WIDTHS = np.array([0, 1e-6, 1e-4, 1e-3])
FAR_WIDTHS = np.geomspace(0.01, 5, 16)
SUM_TOLERANCE = 1e-5  # a sum may miss 1 by this, since people add an epsilon to denominators
EQUALITY_TOLERANCE = 1e-10


class StepProbes:
    """The results of one EM step from points around x, for a run that began at `start`."""

    def __init__(self, solver: CustomSolver, start: Array, x: Array) -> None:
        self.solver = solver
        self.start = start
        self.x = x
        self.rng = np.random.default_rng(0)
        self.near_results = self._take_trial_steps(NEAR_WIDTHS)

    @cached_property
    def far_results(self) -> Array:
        return self._take_trial_steps(FAR_WIDTHS)

    def find_relations(self) -> Array:
        """Return rows c for which c · θ is constant: sums of 1, equal entries, fixed entries."""
        size = len(self.x)
        results = self.near_results
        if size > MAX_PROBED_ENTRIES or len(results) == 0:
            return np.zeros((0, size))
        identity = np.eye(size)
        rows = [identity[entries].sum(0) for entries in self._find_sums()]

        differences = np.abs(results[:, None] - results[..., None])
        is_equal = (differences <= EQUALITY_TOLERANCE * np.abs(results[:, None])).all(0)
        is_equal = np.triu(is_equal & results.any(0), 1)
        for j in np.flatnonzero(is_equal.any(0)):
            rows.append(identity[is_equal[:, j].argmax()] - identity[j])

        is_fixed = (results == self.start).all(0) | self._find_off_diagonal_zeros()
        return np.array([*rows, *identity[is_fixed]]).reshape(-1, size)

    def is_violated_from_far(self, relation: Array) -> bool:
        tolerance = SUM_TOLERANCE * (np.abs(relation) @ np.abs(self.x))
        changes = (self.far_results - self.near_results[0]) @ relation
        return bool((np.abs(changes) > tolerance).any())

    def _find_sums(self) -> list[IndexArray]:
        """Return disjoint groups of evenly spaced, non-negative entries that sum to 1."""
        results = self.near_results
        values = np.where((results >= 0) & (results <= 1 + SUM_TOLERANCE), results, np.inf)
        groups = []
        # The shapes are tried first, since they show which group a 0 belongs to.
        for candidates in (iterate_axis_groups(self.solver.schema), _iterate_strided_sums(values)):
            for entries in candidates:
                if len(entries) > 1 and _is_one(values[:, entries].sum(1)):
                    groups.append(entries)
                    values[:, entries] = np.inf
        return groups

    def _find_off_diagonal_zeros(self) -> BoolArray:
        """Any other entry that is always 0 is an estimate on its boundary."""
        schema = self.solver.schema
        is_zero = (self.near_results == 0).all(0)
        for entries, shape in zip(schema.slices, schema.shapes):
            is_square = len(shape) > 1 and shape[-1] == shape[-2]
            if not is_square or (is_zero[entries].reshape(shape) == np.eye(shape[-1])).any():
                is_zero[entries] = False
        return is_zero

    def _take_trial_steps(self, widths: Array) -> Array:
        """Return one result for each width, leaving out the steps that fail."""
        log_factors = -widths[:, None] * self.rng.random((len(widths), len(self.x)))
        magnitudes = np.abs(self.x)
        smallest = magnitudes[magnitudes > SUM_TOLERANCE].min(initial=1)
        offsets = np.where(magnitudes < EQUALITY_TOLERANCE, smallest, 0)  # moves a 0 off its bound
        trials = self.x * np.exp(log_factors) - offsets * np.expm1(log_factors)
        results = np.array([self.solver.step_vector(trial) for trial in trials])
        return results[np.isfinite(results).all(1)]


def iterate_axis_groups(schema: ParameterSchema) -> Iterator[IndexArray]:
    """Yield the flat indices along each field's last axis, and then along its first."""
    for entries, shape in zip(schema.slices, schema.shapes):
        if shape:
            indices = np.arange(entries.start, entries.stop).reshape(shape)
            yield from indices.reshape(-1, shape[-1])
            if len(shape) > 1:
                yield from indices.T.reshape(-1, shape[0])


def _iterate_strided_sums(values: Array) -> Iterator[IndexArray]:
    """Yield evenly spaced column indices whose values sum to 1 in every row."""
    size = values.shape[1]
    for stride in range(1, size // 2 + 1):
        totals = values.copy()
        firsts = np.arange(size)
        lengths = np.zeros(size, int)
        for length in range(2, size // stride + 2):
            offset = (length - 1) * stride
            firsts = firsts[firsts + offset < size]
            totals[:, firsts] += values[:, firsts + offset]
            is_complete = _is_one(totals[:, firsts])
            lengths[firsts[is_complete]] = length
            firsts = firsts[~is_complete & (totals[:, firsts] < 1 + SUM_TOLERANCE).all(0)]
            if len(firsts) == 0:
                break
        for first in np.flatnonzero(lengths):
            yield first + stride * np.arange(lengths[first])


def _is_one(totals: Array) -> BoolArray:
    return np.asarray((np.abs(totals - 1) < SUM_TOLERANCE).all(0))
