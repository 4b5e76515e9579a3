"""The HTML status lines of explorers."""

import html
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..api.interface import ModelInterface
from ..fitting.result import Fit
from ..i18n import translate_message
from ..messages import format_step_count
from ..numerics import Array
from ..termination import TerminationStatus
from .canvas import Canvas
from .explorer import Status, TruncatedStatus
from .runs import run_live_fit

Summary = Mapping[str, ArrayLike]  # the numbers to show of θ, by label
SYMBOLS = {"pi": "π"}


def summarize_entries(model: ModelInterface, theta: Any) -> Summary:
    """Return every entry of `theta`, with probabilities rounded to four decimals."""
    schema = model.schema
    entries = schema.flatten(theta)
    return dict(zip(schema.labels, np.where(schema.upper_bounds == 1, entries.round(4), entries)))


def format_fit_status(
    fit: Fit,
    canvas: Canvas | None = None,
    summarize: Callable[[Any, Any], Summary] = summarize_entries,
    digits: int = 0,
    suffix: str = "",
) -> Status:
    """Describe θ, the log-likelihood and the progress at the iteration that `canvas` shows.

    `summarize(model, theta)` selects the numbers to show. A nonzero `digits` is the precision to
    report for a converged run. `suffix` is appended to the text.
    """
    if not np.isfinite(fit.loglik):
        return format_fit_message(fit)
    t = canvas.select_iteration(fit.iterations) if canvas else fit.iterations
    theta = fit.get_fields(t)
    estimate = translate_message(
        "<b>{theta}</b>; log-likelihood <b>{height:z.4f}</b>.",
        theta=_format_summary(summarize(fit.adapted_model, theta)),
        height=fit.logliks[t] if t < fit.iterations else fit.loglik,
    )
    if canvas and t < fit.iterations:
        progress = translate_message("Iteration {t} of {last:,}.", t=t, last=canvas.last_iteration)
    else:
        progress = _format_termination(fit, digits)
        if fit.status is TerminationStatus.COLLAPSED:
            estimate = f"At iteration {t}, {estimate}"
    text = f"{estimate} {progress}{suffix}"
    return TruncatedStatus(text) if fit.status is TerminationStatus.MAX_ITER_REACHED else text


def format_fit_message(fit: Fit) -> str:
    return f"<b>{html.escape(fit.message)}</b>"


def format_convergence_note(model: ModelInterface, theta: object, decimals: int) -> str:
    """Return a note if `theta` equals its limit to `decimals` decimals, and otherwise ""."""
    fit = run_live_fit(model, theta, tol=10.0 ** -(decimals + 3))
    if not fit.converged:
        return ""
    if (np.round(fit.theta, decimals) != np.round(fit.path[0], decimals)).any():
        return ""
    return translate_message(
        "<br><b>Converged:</b> further steps change nothing in {n} decimals.", n=decimals
    )


def format_named_values(values: Mapping[str, Any]) -> str:
    """Format each value in bold, to four decimals."""
    return "; ".join(f"{name} = <b>{value:z.4f}</b>" for name, value in values.items())


def _format_termination(fit: Fit, digits: int) -> str:
    if fit.status is TerminationStatus.MAX_ITER_REACHED:
        return translate_message(
            "Still moving after {steps}: this is not the final estimate.",
            steps=format_step_count(fit.iterations),
        )
    if digits and fit.status is TerminationStatus.CONVERGED:
        text = translate_message(
            "Converged to about {digits} digits after {steps}.",
            digits=digits,
            steps=format_step_count(fit.iterations),
        )
        return f"{text} {html.escape(fit.note)}".strip()
    return html.escape(fit.message)


def _format_summary(summary: Summary) -> str:
    items = []
    for label, values in summary.items():
        rows = ", ".join(map(_format_row, np.atleast_1d(values)))
        items.append(f"{SYMBOLS.get(label, label)} = {rows}")
    return html.escape(translate_message("; ").join(items))


def _format_row(row: Array) -> str:
    """Format one number, or several in parentheses."""
    if row.size > 1:
        return f"({', '.join(f'{value:.4g}' for value in row)})"
    value = row.item()
    if value == 0 or 1e-4 <= abs(value) < 10:
        return f"{value:z.4f}"
    return f"{value:.5g}"
