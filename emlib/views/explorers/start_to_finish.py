"""The explorer that plots a coin model's final estimates against each entry of the start."""

import numpy as np

from ...api.three_coins import ThreeCoins
from ...api.two_coins import TwoCoins
from ...fitting.sweep import Sweep, sweep
from ...i18n import translate_message
from .. import panels
from ..canvas import Canvas
from ..dispatch import get_coin_views
from ..explorer import ControlValues, Explorer, Scene, Status
from ..runs import parse_start_entries, run_live_fit
from ..status import format_fit_status
from ..style import GREY

GRID = np.linspace(0, 1, 101)
SWEEP_TOL = 1e-3  # less than a pixel


def start_to_finish(model: TwoCoins | ThreeCoins, start: object = None) -> Explorer:
    """Vary each entry of `start` in turn, with the others fixed, and plot the final estimates."""
    coin_views = get_coin_views(model)
    colours = coin_views.colours
    sliders = coin_views.create_sliders(**parse_start_entries(model, start))

    def list_gif_frames(_values: ControlValues) -> list[ControlValues]:
        first_slider = next(iter(sliders))
        return [{first_slider: value} for value in GRID[2::4]]

    def create_scene() -> Scene:
        canvas = Canvas(
            translate_message(
                "In each panel one starting value runs from 0 to 1 while the others stay at their "
                "sliders. Each dot is a whole run of EM; rings mark the sliders' own start."
            ),
            [1] * len(colours),
            height=3.3,
            wide_margin_panels=(),
        )
        for ax, label, slider_name in zip(canvas.axes, colours, sliders):
            canvas.add_drag_handle(ax, slider_name)
            x_label = translate_message("start {name}", name=label)
            y_label = translate_message("final estimate")
            panels.set_unit_square(ax, x_label, y_label, components=None)
            panels.add_legend(ax, colours)

        def draw_frame(run_to_end: bool = True, **values: float) -> Status:
            start = list(values.values())
            # starts[j, i] is entry j of the starts in panel i.
            is_varied = np.eye(len(start))[..., None]
            starts = np.where(is_varied, GRID, np.array(start)[:, None, None])
            results: Sweep = sweep(model, starts, max_iter=2000, tol=SWEEP_TOL)
            fit = run_live_fit(model, start, run_to_end)
            for i, (ax, varied) in enumerate(zip(canvas.axes, colours)):
                x = start[i]
                canvas.draw_line(ax, f"start {varied}", [x, x], [-1, 2], GREY, lw=1, ls=":")
                is_valid = np.isfinite(results.loglik[i])
                for j, (label, colour) in enumerate(colours.items()):
                    name = f"{label} against {varied}"
                    estimates = results.theta[j][i, is_valid]
                    size = 6.5 - 1.5 * j  # so that coincident dots remain visible
                    canvas.draw_dots(ax, name, GRID[is_valid], estimates, colour, size)
                if fit.converged:
                    for (label, colour), estimate in zip(colours.items(), fit.theta):
                        canvas.draw_ring(ax, f"{label} at {varied}", [x], [estimate], colour)
            return format_fit_status(fit, canvas)

        return canvas, draw_frame

    return Explorer(create_scene, sliders, coin_views.presets, list_gif_frames=list_gif_frames)
