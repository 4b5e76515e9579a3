"""The explorer for ThreeCoins: the path to a ridge of maxima, and the estimates by iteration."""

import numpy as np

from ...api.three_coins import ThreeCoins
from ...i18n import mark_for_translation, translate_message
from ...numerics import Array
from ...table import get_component_colour
from .. import panels
from ..canvas import Canvas
from ..explorer import Controls, ControlValues, Scene, Status
from ..runs import run_fixed_steps, run_live_fit
from ..sliders import slider
from ..status import format_fit_status
from ..style import LIGHT_GREY

COLOURS = {"π": get_component_colour(2), "p": get_component_colour(0), "q": get_component_colour(1)}
MAXIMA_COLOUR = "#C9A227"
PLOTTED_STEP_COUNT = 4  # EM converges in one step, and the others show that nothing changes
PRESETS: dict[str, ControlValues] = {
    mark_for_translation("Book: all 0.5"): {"pi": 0.5, "p": 0.5, "q": 0.5},
    mark_for_translation("Book: 0.4, 0.6, 0.7"): {"pi": 0.4, "p": 0.6, "q": 0.7},
    mark_for_translation("Exercise 9.1"): {"pi": 0.46, "p": 0.55, "q": 0.67},
    mark_for_translation("Far away"): {"pi": 0.3, "p": 0.05, "q": 0.4},
}


def create_start_sliders(pi: float = 0.4, p: float = 0.6, q: float = 0.7) -> Controls:
    return {
        "pi": slider(translate_message("start π"), pi),
        "p": slider(translate_message("start p"), p),
        "q": slider(translate_message("start q"), q),
    }


def create_scene(model: ThreeCoins) -> Scene:
    heads_fraction = model.y.mean()
    canvas = Canvas(
        translate_message(
            "Left: the gold line holds every (p, q) with πp + (1 − π)q = {share:.3g} at the final "
            "π; all are maxima. Grey lines are the maxima for other values of π. Middle and "
            "right: the estimates and the log-likelihood at each iteration.",
            share=heads_fraction,
        ),
        panels.THREE_PANEL_RATIOS,
    )
    path_ax, estimate_ax, loglik_ax = canvas.axes
    for pi in np.linspace(0.1, 0.9, 5):
        path_ax.plot(*_compute_maxima_segment(pi, heads_fraction), color=LIGHT_GREY, lw=1)
    panels.set_unit_square(
        path_ax, translate_message("p (coin B)"), translate_message("q (coin C)")
    )
    panels.add_legend(path_ax, panels.create_path_legend_entries())
    canvas.add_drag_handle(path_ax, "p", "q")
    draw_estimates = panels.create_iteration_plot(
        canvas, estimate_ax, translate_message("estimate"), COLOURS, y_limits=(0, 1)
    )
    max_loglik = float(model.loglik((0.5, heads_fraction, heads_fraction)))
    draw_logliks = panels.create_loglik_plot(canvas, loglik_ax, max_loglik)

    def draw_frame(pi: float, p: float, q: float) -> Status:
        fit = run_live_fit(model, (pi, p, q))
        if fit.converged:
            segment_p, segment_q = _compute_maxima_segment(fit.theta.pi, heads_fraction)
            canvas.draw_line(path_ax, "maxima", segment_p, segment_q, MAXIMA_COLOUR, lw=4)
        panels.draw_path(canvas, path_ax, (fit.history.p, fit.history.q))
        plotted_fit = run_fixed_steps(model, (pi, p, q), PLOTTED_STEP_COUNT)
        draw_estimates(plotted_fit.history)
        draw_logliks(plotted_fit.logliks)
        return format_fit_status(fit, canvas)

    return canvas, draw_frame


def _compute_maxima_segment(pi: float, heads_fraction: float) -> Array:
    """Return the p and q of both ends of πp + (1 − π)q = heads_fraction in the unit square."""
    # The line is (p, q) = heads_fraction + s · (1 − π, −π).
    s_per_p = 1 / max(1 - pi, 1e-9)
    s_per_q = 1 / max(pi, 1e-9)
    tails_fraction = 1 - heads_fraction
    min_s = -min(heads_fraction * s_per_p, tails_fraction * s_per_q)
    max_s = min(tails_fraction * s_per_p, heads_fraction * s_per_q)
    return heads_fraction + np.outer([1 - pi, -pi], [min_s, max_s])
