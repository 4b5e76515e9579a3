"""The explorer for TwoCoins: the path over the log-likelihood, and the estimates by iteration."""

from ...api.two_coins import TwoCoins
from ...i18n import mark_for_translation, translate_message
from .. import panels
from ..canvas import Canvas
from ..explorer import Controls, ControlValues, Scene, Status
from ..runs import find_max_loglik, run_live_fit
from ..sliders import slider
from ..status import format_fit_status

COLOURS = panels.assign_component_colours(["a", "b"])
PRESETS: dict[str, ControlValues] = {
    mark_for_translation("Paper's start"): {"a": 0.6, "b": 0.5},
    mark_for_translation("Mirror image"): {"a": 0.5, "b": 0.6},
    mark_for_translation("Equal coins"): {"a": 0.3, "b": 0.3},
    mark_for_translation("Nearly equal"): {"a": 0.31, "b": 0.3},
    mark_for_translation("Far away"): {"a": 0.1, "b": 0.02},
}


def create_start_sliders(a: float = 0.6, b: float = 0.5) -> Controls:
    return {
        "a": slider(translate_message("start a"), a),
        "b": slider(translate_message("start b"), b),
    }


def create_scene(model: TwoCoins) -> Scene:
    canvas = Canvas(
        translate_message(
            "Left: EM's path over the log-likelihood of a and b, which is higher where it is "
            "darker. Middle: the two estimates at each iteration. Right: the log-likelihood at "
            "each iteration."
        ),
        panels.THREE_PANEL_RATIOS,
    )
    surface_ax, estimate_ax, loglik_ax = canvas.axes
    panels.plot_loglik_surface(canvas, surface_ax, model)
    draw_estimates = panels.create_iteration_plot(
        canvas, estimate_ax, translate_message("estimate"), COLOURS, y_limits=(0, 1)
    )
    draw_logliks = panels.create_loglik_plot(canvas, loglik_ax, find_max_loglik(model))

    def draw_frame(a: float, b: float, run_to_end: bool = False) -> Status:
        fit = run_live_fit(model, (a, b), run_to_end)
        panels.draw_path(canvas, surface_ax, fit.history)
        draw_estimates(fit.history)
        draw_logliks(fit.logliks)
        return format_fit_status(fit, canvas)

    return canvas, draw_frame
