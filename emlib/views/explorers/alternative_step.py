"""The explorer that compares EM for TwoCoins with another update, such as hard EM or MAP."""

from collections.abc import Callable

import ipywidgets as widgets
import numpy as np

from ...api.two_coins import TwoCoins
from ...i18n import translate_message
from ...table import get_component_colour
from .. import panels
from ..canvas import Canvas
from ..explorer import ControlValues, Explorer, Scene
from ..runs import run_fixed_steps
from ..status import format_fit_message
from ..style import BLACK
from .two_coins import COLOURS, create_start_sliders

ALTERNATIVE_COLOUR = get_component_colour(3)
STEP_COUNT = 20


def rival(
    model: TwoCoins,
    name: str,
    step: Callable[..., tuple[float, float]],
    presets: dict[str, ControlValues],
    **extra_sliders: widgets.FloatSlider,
) -> Explorer:
    """Plot EM and the update (a, b) = step(a, b, ...), labelled `name`, from the same start.

    The values of `extra_sliders` are keyword arguments of `step`.
    """

    def format_estimate(method_name: str, t: int, theta: tuple[float, float]) -> str:
        return translate_message(
            "Iteration {t}, {who}: <b>a = {end[0]:.4f}; b = {end[1]:.4f}</b>; "
            "log-likelihood <b>{height:.4f}</b>.",
            t=t,
            who=method_name,
            end=theta,
            height=model.loglik(theta),
        )

    def create_scene() -> Scene:
        canvas = Canvas(
            translate_message(
                "Twenty steps of plain EM (black) and of {name} (purple) from the same start: "
                "their paths over the log-likelihood, then each one's estimates at each "
                "iteration.",
                name=name,
            ),
            panels.THREE_PANEL_RATIOS,
            wide_margin_panels=(),
        )
        surface_ax, em_ax, alternative_ax = canvas.axes
        legend_entries = {"EM": BLACK, name: ALTERNATIVE_COLOUR}
        panels.plot_loglik_surface(canvas, surface_ax, model, legend_entries)
        draw_em_estimates = panels.create_iteration_plot(
            canvas, em_ax, "EM", COLOURS, y_limits=(0, 1)
        )
        draw_alternative_estimates = panels.create_iteration_plot(
            canvas, alternative_ax, name, COLOURS, y_limits=(0, 1), mark_prefix="alternative "
        )

        def draw_frame(a: float, b: float, **options: float) -> str:
            fit = run_fixed_steps(model, (a, b), STEP_COUNT)
            if not np.isfinite(fit.loglik):
                panels.draw_path(canvas, surface_ax, fit.history)
                return format_fit_message(fit)
            path = [(a, b)]
            for _ in range(STEP_COUNT):
                path.append(step(*path[-1], **options))
            history = list(np.transpose(path))
            panels.draw_path(canvas, surface_ax, history, "alternative path", ALTERNATIVE_COLOUR)
            panels.draw_path(canvas, surface_ax, fit.history)
            draw_em_estimates(fit.history)
            draw_alternative_estimates(history)
            t = canvas.select_iteration(STEP_COUNT)
            em_status = format_estimate("EM", t, fit.path[t])
            alternative_status = format_estimate(name, t, path[t])
            return f"{em_status}<br>{alternative_status}"

        return canvas, draw_frame

    return Explorer(create_scene, create_start_sliders() | extra_sliders, presets)
