"""The explorer for the log-likelihood along the line through two fixed points of EM."""

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes

from ...api.two_coins import TwoCoins
from ...fitting.result import Fit
from ...i18n import translate_message
from ...table import get_component_colour
from .. import panels
from ..canvas import Canvas
from ..explorer import ControlValues, Explorer, Scene, Status
from ..runs import find_max_loglik, run_live_fit
from ..status import format_fit_status
from ..style import GREY
from .two_coins import create_start_sliders

Start = tuple[float, float]
FIT_COLOURS = (get_component_colour(2), get_component_colour(3))
LINE_POSITIONS = np.linspace(-0.25, 1.25, 151)  # 0 is the first fit, and 1 is the second
BETWEEN_FITS = slice(25, 126)  # the positions from 0 to 1


def two_answers(cases: dict[str, tuple[TwoCoins, Start, Start]]) -> Explorer:
    """`cases` maps each button label to a model and two starts that converge to different θ."""

    def create_scene(case: str) -> Scene:
        model, *starts = cases[case]
        fits = [run_live_fit(model, start, run_to_end=True) for start in starts]
        canvas = Canvas(
            translate_message(
                "Left: two answers that EM can give, and the run from the sliders. Middle: the "
                "log-likelihood along the straight line through those answers. Right: the run's "
                "climb."
            ),
            (1.8, 1, 1),
            wide_margin_panels=(1, 2),
        )
        surface_ax, section_ax, loglik_ax = canvas.axes
        panels.plot_loglik_surface(canvas, surface_ax, model)
        _plot_cross_section(surface_ax, section_ax, model, fits)
        section_ax.set_title(case, loc="right", x=1.08)
        draw_logliks = panels.create_loglik_plot(canvas, loglik_ax, find_max_loglik(model))

        def draw_frame(a: float, b: float, run_to_end: bool = False) -> Status:
            fit = run_live_fit(model, (a, b), run_to_end)
            panels.draw_path(canvas, surface_ax, fit.history)
            draw_logliks(fit.logliks)
            return format_fit_status(fit, canvas)

        return canvas, draw_frame

    presets: dict[str, ControlValues] = {}
    for label, (_, _, (a, b)) in cases.items():
        presets[label] = {"case": label, "a": a, "b": b}
    first_preset = next(iter(presets.values()))
    controls = create_start_sliders(first_preset["a"], first_preset["b"])
    controls["case"] = widgets.Dropdown(options=list(cases), layout={"display": "none"})
    return Explorer(create_scene, controls, presets)


def _plot_cross_section(
    surface_ax: Axes, section_ax: Axes, model: TwoCoins, fits: list[Fit]
) -> None:
    """Plot the line through both `fits` on the surface, and the log-likelihood along that line."""
    first, second = fits
    line = np.outer(first.theta, 1 - LINE_POSITIONS) + np.outer(second.theta, LINE_POSITIONS)
    logliks = model.loglik(tuple(line))
    surface_ax.plot(*line, color=GREY, lw=1.2)
    section_ax.plot(LINE_POSITIONS, logliks, color=GREY)
    for position, (fit, colour) in enumerate(zip(fits, FIT_COLOURS)):
        surface_ax.plot(*fit.theta, "s", color=colour, ms=14)
        section_ax.plot(position, fit.loglik, "s", color=colour, ms=11)
    inner_logliks = logliks[BETWEEN_FITS]
    padding = max(0.25 * np.ptp(inner_logliks), 0.2)
    section_ax.set(
        ylim=(inner_logliks.min() - padding, inner_logliks.max() + padding),
        ylabel=translate_message("log-likelihood"),
        xticks=[0, 1],
        xticklabels=[translate_message("first"), translate_message("second")],
        xlabel=translate_message("answer"),
    )
