"""The explorer that fills Do & Batzoglou's table for TwoCoins, one E-step or M-step at a time."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...api.two_coins import TwoCoins
from ...i18n import mark_for_translation, translate_message
from ...numerics import Array
from ...table import Table
from ...validation.data import enforce_limit
from .. import panels
from ..canvas import Canvas
from ..explorer import Explorer, Scene
from ..runs import parse_start_entries, run_fixed_steps
from ..status import format_convergence_note, format_fit_message
from .half_steps import HALF_STEP_ACTIONS, create_half_step_counter, list_half_step_frames
from .two_coins import PRESETS, create_start_sliders

MAX_SETS = 200
COLUMN_COMPONENTS = [None, None, 0, 1, 0, 0, 1, 1]  # the coin whose colour each column takes
VALUE_COLUMN_COUNT = 6


def stepper(model: TwoCoins, start: object = (0.6, 0.5)) -> Explorer:
    """Show E-step and M-step buttons, with a table of responsibilities and expected counts."""
    enforce_limit(
        model.n, MAX_SETS, mark_for_translation("the number of sets, for the stepper's table,")
    )
    header = [
        translate_message("set"),
        translate_message("tosses"),
        "P(A)",
        "P(B)",
        translate_message("A heads"),
        translate_message("A tails"),
        translate_message("B heads"),
        translate_message("B tails"),
    ]
    empty_rows = [[""] * VALUE_COLUMN_COUNT] * (model.n + 1)

    def create_table(value_rows: Sequence[Iterable[object]]) -> Table:
        rows = [[*labels, *values] for labels, values in zip(_list_row_labels(model), value_rows)]
        return Table(header, rows, digits=2, tints=COLUMN_COMPONENTS)

    def create_scene() -> Scene:
        canvas = Canvas(
            translate_message(
                "The E-step fills the table and leaves a and b alone. The M-step moves a and b, "
                "over the log-likelihood's contours, and leaves the table alone."
            ),
            width=3.6,
            wide_margin_panels=(),
        )
        (ax,) = canvas.axes
        legend_entries = {
            translate_message("start"): panels.START_STYLE,
            translate_message("now"): panels.END_STYLE,
        }
        panels.plot_loglik_surface(canvas, ax, model, legend_entries)

        def draw_frame(a: float, b: float, half: int) -> str:
            m_step_count = half // 2
            fit = run_fixed_steps(model, (a, b), m_step_count)
            panels.draw_path(canvas, ax, fit.history)
            if not np.isfinite(fit.loglik):
                canvas.table = create_table(empty_rows)
                return format_fit_message(fit)
            if half == 0:
                canvas.table = create_table(empty_rows)
                return translate_message(
                    "<b>Start:</b> a = {a:.2f}, b = {b:.2f}. Press <b>E-step</b>.", a=a, b=b
                )
            e_step_theta = fit.path[(half - 1) // 2]
            counts = model.expected_counts(e_step_theta)
            totals = counts.sum(0)
            set_rows = np.hstack([model.e_step(e_step_theta), counts])
            canvas.table = create_table([*set_rows, ["", "", *totals]])
            if half % 2 == 1:
                status = translate_message(
                    "<b>E-step {n}</b> shares out the tosses, using a = {a:.3f} and b = {b:.3f}.",
                    n=m_step_count + 1,
                    a=e_step_theta.a,
                    b=e_step_theta.b,
                )
            else:
                status = _format_m_step(m_step_count, totals, fit.theta)
            if m_step_count > 0:
                status += format_convergence_note(model, fit.theta, decimals=3)
            return status

        return canvas, draw_frame

    controls = create_start_sliders(**parse_start_entries(model, start))
    controls["half"] = create_half_step_counter(0)
    presets = {label: PRESETS[label] | {"half": 0} for label in ("Paper's start", "Equal coins")}
    return Explorer(create_scene, controls, presets, HALF_STEP_ACTIONS, list_half_step_frames)


def _list_row_labels(model: TwoCoins) -> list[list[object]]:
    labels: list[list[object]] = []
    for number, (heads, tails) in enumerate(zip(model.heads, model.tails), start=1):
        labels.append([number, translate_message("{h:.0f}H {t:.0f}T", h=heads, t=tails)])
    labels.append([translate_message("total"), ""])
    return labels


def _format_m_step(step_number: int, totals: Array, theta: Any) -> str:
    """`totals` holds the expected heads and tails of coin A, then those of coin B."""
    updates = []
    for name, (heads, tails), estimate in zip(["a", "b"], totals.reshape(2, 2), theta):
        if heads + tails > 0:
            update = f"{name} = {heads:.2f} / ({heads:.2f} + {tails:.2f}) = <b>{estimate:.3f}</b>"
        else:
            update = translate_message(
                "{name} stays at {new:.3f}, since that coin is never used", name=name, new=estimate
            )
        updates.append(update)
    prefix = translate_message("<b>M-step {n}</b> counts: ", n=step_number)
    return prefix + translate_message("; ").join(updates)
