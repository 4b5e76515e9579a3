"""A cheap sufficient test that a user's fit ended at a stationary point.

The full analysis takes trial steps and tunes each finite difference, which costs several times
more than a small fit. A correct model nearly always passes this test, with two loglik calls for
each free entry. Any other result decides nothing, and the full analysis follows.
"""

import numpy as np

from ..iteration.custom_solver import CustomSolver
from ..numerics import Array
from ..parameters.custom import MIN_SCALE
from .analysis import MAX_STATIONARY_GAIN, MAX_TESTED_DIRECTIONS
from .finite_differences import INITIAL_STEP
from .relations import SUM_TOLERANCE, iterate_axis_groups

MAX_GAIN = MAX_STATIONARY_GAIN / 100
# A second difference is reliable above the log-likelihood's rounding error, and while quadratic.
MIN_RELATIVE_CURVATURE = 1e-13
MAX_CURVATURE = 1.0


def is_clearly_stationary(solver: CustomSolver, x: Array, loglik: float) -> bool:
    """Test each entry of the flat θ x, keeping the sum of any probabilities at 1."""
    if len(x) > MAX_TESTED_DIRECTIONS:
        return False
    values = x.tolist()
    pivots = _find_pivots(solver, values)
    min_curvature = MIN_RELATIVE_CURVATURE * (1 + abs(loglik))
    for entry, value in enumerate(values):
        pivot = pivots.get(entry)
        if pivot == entry:
            continue
        step = np.zeros(len(x))
        step[entry] = INITIAL_STEP * (abs(value) + MIN_SCALE)
        if pivot is not None:
            step[pivot] = -step[entry]
        forward = solver.compute_vector_loglik(x + step)
        backward = solver.compute_vector_loglik(x - step)
        slope = (forward - backward) / 2
        curvature = 2 * loglik - forward - backward
        if not (min_curvature < curvature < MAX_CURVATURE and slope**2 < 2 * curvature * MAX_GAIN):
            return False
    return True


def _find_pivots(solver: CustomSolver, values: list[float]) -> dict[int, int]:
    """Map each entry of a group that sums to 1 to the index of the group's largest entry."""
    groups = [list(range(len(values)))]
    groups += [entries.tolist() for entries in iterate_axis_groups(solver.schema)]
    pivots: dict[int, int] = {}
    for group in groups:
        members = [values[entry] for entry in group]
        is_simplex = len(group) > 1 and min(members) >= 0 and abs(sum(members) - 1) < SUM_TOLERANCE
        if is_simplex and pivots.keys().isdisjoint(group):
            pivots |= dict.fromkeys(group, max(group, key=values.__getitem__))
    return pivots
