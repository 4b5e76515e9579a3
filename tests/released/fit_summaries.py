"""Reduce the results of a lesson's `fit`, `sweep` and `compare` calls to small JSON objects."""

import numpy as np

MAX_THETA_ENTRIES = 8
MAX_SWEEP_STARTS = 12
MAX_DETAILED_CALLS = 20  # per cell; a cell with more calls is a bootstrap loop
SIGNIFICANT_DIGITS = 12


def summarize_cell(calls):
    """Return a summary of each FitCall that one cell made."""
    summaries = [summarize_call(call) for call in calls]
    if len(summaries) <= MAX_DETAILED_CALLS:
        return summaries
    for summary in summaries[MAX_DETAILED_CALLS:]:
        for key in summary.keys() - {"iterations", "theta"}:
            del summary[key]
    return summaries


def summarize_call(call):
    if call.function_name == "sweep":
        return summarize_sweep(call.result)
    if call.function_name == "compare":
        return summarize_comparison(call.result)
    has_start = len(call.args) > 1 or "start" in call.kwargs
    if has_start and not call.kwargs.get("accelerate"):
        return summarize_plain_fit(call.result)
    return summarize_final_estimate(call.result)


def summarize_plain_fit(fit):
    """Include θ at iterations 0, 1, 2, 4, 8 and so on, before the last."""
    path = {}
    iteration = 0
    while iteration < fit.iterations:
        path[str(iteration)] = sample_theta(fit.path[iteration])
        iteration = max(1, 2 * iteration)
    return {
        "iterations": fit.iterations,
        "converged": bool(fit.converged),
        **summarize_final_estimate(fit),
        "path": path,
    }


def summarize_final_estimate(fit):
    return {"loglik": round_values(fit.loglik), "theta": sample_theta(fit.theta)}


def summarize_comparison(comparison):
    return {"fits": {str(k): summarize_final_estimate(fit) for k, fit in comparison.items()}}


def summarize_sweep(result):
    """Include at most MAX_SWEEP_STARTS evenly spaced starts."""
    start_count = np.size(result.loglik)
    indices = select_indices(start_count, MAX_SWEEP_STARTS)
    thetas = np.hstack([np.reshape(field, (start_count, -1)) for field in result.theta])
    return {
        "iterations": np.ravel(result.iterations)[indices].tolist(),
        "converged": np.ravel(result.converged)[indices].tolist(),
        "loglik": round_values(np.ravel(result.loglik)[indices]),
        "theta": [sample_theta(theta) for theta in thetas[indices]],
    }


def sample_theta(theta):
    """Return at most MAX_THETA_ENTRIES evenly spaced entries of the flattened θ."""
    entries = np.concatenate([np.ravel(field) for field in theta])
    return round_values(entries[select_indices(len(entries), MAX_THETA_ENTRIES)])


def select_indices(length, max_count):
    count = min(length, max_count)
    return np.arange(count) * (length - 1) // max(count - 1, 1)


def round_values(values):
    if np.ndim(values) == 0:
        return float(f"{values:.{SIGNIFICANT_DIGITS}g}")
    return [round_values(value) for value in values]
