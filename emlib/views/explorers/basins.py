"""The explorer for the basins of attraction of TwoCoins, and the step count from each start."""

from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm

from ...api.two_coins import TwoCoins
from ...fitting.sweep import Sweep, sweep
from ...i18n import translate_message
from .. import panels
from ..canvas import Canvas
from ..explorer import Explorer, Scene, Status
from ..runs import run_live_fit
from ..status import format_fit_status
from ..style import BLACK, SURFACE_COLORMAP
from .two_coins import create_start_sliders

# Each step of a slider is the centre of a pixel, so the live run matches that pixel's colour.
GRID = np.arange(1, 200) / 200
IMAGE_OPTIONS: Any = {"origin": "lower", "extent": (0.0025, 0.9975) * 2, "aspect": "auto"}
MAX_LABELLED_BASINS = 4
BASIN_COLOURS = ["#7FB8D8", "#EAAE7F", "#BFE0D4", "#EBD0E0", "#BBBBBB"]  # the last is for the rest
SWATCH_STYLE = {"marker": "s", "ms": 10, "ls": ""}


def maps(
    models: dict[str, TwoCoins], presets: dict[str, tuple[str, float, float] | tuple[str]]
) -> Explorer:
    """Plot each start's limit and step count. A preset is a key of `models`, then optional a, b."""

    def create_scene(data: str) -> Scene:
        model = models[data]
        results: Sweep = sweep(model, np.meshgrid(GRID, GRID), max_iter=500)
        canvas = Canvas(
            translate_message(
                "Every point of each square is a start. Left: starts of one colour end at one "
                "cross, whose log-likelihood is in the key. Right: the steps that each needs to "
                "converge."
            ),
            (1, 1.25),
            height=3.8,
            wide_margin_panels=(),
        )
        basin_ax, step_count_ax = canvas.axes
        _plot_basins(basin_ax, results)
        _plot_step_counts(canvas, step_count_ax, results)
        for ax in canvas.axes:
            panels.set_unit_square(ax, translate_message("start a"), translate_message("start b"))
            canvas.add_drag_handle(ax, "a", "b")

        def draw_frame(a: float, b: float, run_to_end: bool = False) -> Status:
            fit = run_live_fit(model, (a, b), run_to_end)
            panels.draw_path(canvas, basin_ax, fit.history)
            panels.draw_path(canvas, step_count_ax, fit.history, name="second path")
            return format_fit_status(fit, canvas)

        return canvas, draw_frame

    controls = create_start_sliders()
    controls["data"] = widgets.ToggleButtons(
        options=list(models), description=translate_message("data")
    )
    preset_values = {
        label: dict(zip(("data", "a", "b"), values)) for label, values in presets.items()
    }
    return Explorer(create_scene, controls, preset_values)


def _plot_basins(ax: Axes, results: Sweep) -> None:
    """Colour each start by its limit. Limits that agree to two decimals are one basin."""
    a, b = results.theta
    limit_keys = np.round(a * 100) * 101 + np.round(b * 100)
    _, first_starts, basin_by_start = np.unique(limit_keys, return_index=True, return_inverse=True)
    basin_logliks = results.loglik.flat[first_starts].round(4)
    ranked_basins = np.lexsort((-a.flat[first_starts], -basin_logliks))
    colour_by_basin = np.minimum(ranked_basins.argsort(), MAX_LABELLED_BASINS)
    ax.imshow(
        colour_by_basin[basin_by_start].reshape(limit_keys.shape),
        cmap=ListedColormap(BASIN_COLOURS),
        vmin=-0.5,
        vmax=MAX_LABELLED_BASINS + 0.5,
        **IMAGE_OPTIONS,
    )
    labelled_starts = first_starts[ranked_basins[:MAX_LABELLED_BASINS]]
    ax.plot(a.flat[labelled_starts], b.flat[labelled_starts], "x", color=BLACK, ms=9, mew=2)
    legend_entries = {}
    for rank, start_index in enumerate(labelled_starts):
        label = f"{results.loglik.flat[start_index]:.1f}".replace("-", "−")
        # Trailing spaces distinguish the labels of basins with equal log-likelihoods.
        legend_entries[label + " " * rank] = SWATCH_STYLE | {"color": BASIN_COLOURS[rank]}
    panels.add_legend(ax, legend_entries, columnspacing=0.4)


def _plot_step_counts(canvas: Canvas, ax: Axes, results: Sweep) -> None:
    low, high = np.percentile(results.iterations, [1, 99.5])
    low = max(low, 1)
    colormap = ListedColormap(SURFACE_COLORMAP(np.linspace(0, 1, 64)))
    image = ax.imshow(
        results.iterations, cmap=colormap, norm=LogNorm(low, high + 1), **IMAGE_OPTIONS
    )
    colorbar = canvas.figure.colorbar(
        image, ax=ax, label=translate_message("steps"), extend="both", fraction=0.16, pad=0.04
    )
    ticks = np.geomspace(low, high, 4).round().astype(int).tolist()
    colorbar.set_ticks(ticks, labels=[str(tick) for tick in ticks])
    colorbar.minorticks_off()
    ax.set_title(translate_message("How long it takes"))
