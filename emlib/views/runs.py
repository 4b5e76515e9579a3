"""Runs of EM for explorers. They issue no warnings, since the status line reports problems."""

import numpy as np

from ..api.interface import ModelInterface
from ..api.two_coins import TwoCoins
from ..em import MAX_ITER, TOL
from ..fitting.fit import fit_from_start
from ..fitting.result import Fit
from ..fitting.sweep import sweep
from ..numerics import Array, restore_log_zero

# The limits on a run while a control moves.
MIN_LIVE_STEPS = 5
MAX_LIVE_STEPS = 120
MAX_LIVE_COST = 1_500_000  # the number of steps × the cost of one step


def run_live_fit(
    model: ModelInterface,
    start: object,
    run_to_end: bool = False,
    tol: float = TOL,
    accelerate: bool = False,
) -> Fit:
    """Fit with few enough steps for a live update, or with `run_to_end`, up to MAX_ITER."""
    if run_to_end:
        max_iter = MAX_ITER
    else:
        affordable_steps = MAX_LIVE_COST // model.step_cost
        max_iter = max(MIN_LIVE_STEPS, min(MAX_LIVE_STEPS, affordable_steps))
    with model.isolate_state():
        return fit_from_start(model, start, max_iter, tol, accelerate)


def run_fixed_steps(model: ModelInterface, start: object, step_count: int) -> Fit:
    with model.isolate_state():
        return fit_from_start(model, start, step_count, tol=0)


def compute_objectives(fit: Fit) -> Array:
    """Return the log-likelihood, plus the log of any prior, at each iteration."""
    if not fit.adapted_model.prior:
        return fit.logliks
    with np.errstate(all="ignore"):
        return fit.logliks + restore_log_zero(fit.model.compute_log_prior(fit.history_fields))


def find_max_loglik(model: TwoCoins) -> float:
    """Return the highest log-likelihood that EM reaches from a grid of starts."""
    starts = np.linspace(0.02, 0.98, 7)
    return sweep(model, np.meshgrid(starts, starts), max_iter=300).loglik.max()


def parse_start_entries(model: ModelInterface, start: object) -> dict[str, float]:
    """Validate `start` and return its entries by label, or {} if it is None."""
    if start is None:
        return {}
    entries = model.schema.flatten(model.validate_theta(start))
    return dict(zip(model.schema.labels, entries.tolist()))
