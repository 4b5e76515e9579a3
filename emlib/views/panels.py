"""Legends, axes and plots that several explorers share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..api.two_coins import TwoCoins
from ..i18n import translate_message
from ..numerics import Array
from ..parameters.schema import make_numbered_labels
from ..table import compute_display_width, get_component_colour
from .canvas import Canvas
from .style import BLACK, GREY, SURFACE_COLORMAP

LineStyle = dict[str, Any]  # keyword arguments of Line2D
LegendEntries = Mapping[str, str | LineStyle]  # a colour or a style, by label

START_STYLE: LineStyle = {
    "marker": "o",
    "ms": 9,
    "mfc": "white",
    "mew": 2.2,
    "color": BLACK,
    "ls": "",
}
END_STYLE: LineStyle = {"marker": "o", "ms": 9, "color": BLACK, "ls": ""}
DASHED_STYLE: LineStyle = {"color": GREY, "ls": "--", "lw": 1.4}

THREE_PANEL_RATIOS = (1.6, 1, 1)  # a square panel, and two narrower ones
NARROW_PANEL_POINTS = 140  # a narrower panel gets fewer ticks
LEGEND_CHARACTER_POINTS = 7
CONTOUR_QUANTILES = [0, 0.25, 0.45, 0.6, 0.72, 0.82, 0.89, 0.94, 0.97, 0.99, 1]
CONTOUR_COLOUR = "#B5A36A"
MAX_MARKED_STEPS = 30  # steps of a run that get a dot each


def assign_component_colours(names: Iterable[str]) -> dict[str, str]:
    return {name: get_component_colour(j) for j, name in enumerate(names)}


def add_legend(ax: Axes, entries: LegendEntries, **options: Any) -> None:
    """Add a one-row legend above `ax`, where it cannot overlap the plot."""
    handles = []
    for style in entries.values():
        line_style: LineStyle = {"color": style} if isinstance(style, str) else style
        handles.append(Line2D([], [], **line_style))
    character_count = sum(compute_display_width(label) + 3 for label in entries)
    defaults: dict[str, Any] = {"ncols": len(entries), "borderpad": 0.1}
    if LEGEND_CHARACTER_POINTS * character_count > ax.bbox.width:
        # Right-aligned, it can overflow into the left margin.
        defaults |= {"loc": "lower right", "bbox_to_anchor": (1.04, 1)}
    else:
        defaults |= {"loc": "lower left", "bbox_to_anchor": (-0.03, 1)}
    ax.legend(handles, list(entries), **(defaults | options))


def create_path_legend_entries() -> LegendEntries:
    return {translate_message("start"): START_STYLE, translate_message("end"): END_STYLE}


def set_unit_square(
    ax: Axes, x_label: str, y_label: str, components: tuple[int, int] | None = (0, 1)
) -> None:
    """Set both axes to run from 0 to 1, with labels in the colours of `components`."""
    ax.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    ax.set_xlabel(x_label, color=get_component_colour(components[0]) if components else BLACK)
    ax.set_ylabel(y_label, color=get_component_colour(components[1]) if components else BLACK)


def plot_contours(ax: Axes, grid: Sequence[Array], values: Array) -> None:
    """Plot filled contours, in which higher `values` are darker."""
    levels = np.unique(np.quantile(values, CONTOUR_QUANTILES))
    colours = SURFACE_COLORMAP(np.linspace(0, 1, len(levels) - 1) ** 1.3)
    ax.contourf(*grid, values, levels, colors=colours)
    ax.contour(*grid, values, levels[1:-1], colors=CONTOUR_COLOUR, linewidths=0.5)


def plot_loglik_surface(
    canvas: Canvas, ax: Axes, model: TwoCoins, legend_entries: LegendEntries | None = None
) -> None:
    """Plot the log-likelihood over a and b, with a drag handle for the sliders "a" and "b"."""
    probabilities = np.linspace(0.002, 0.998, 121)
    grid = np.meshgrid(probabilities, probabilities)
    plot_contours(ax, grid, model.loglik(grid))
    ax.plot([0, 1], [0, 1], color=GREY, ls=":", lw=1)
    set_unit_square(ax, translate_message("a (coin A)"), translate_message("b (coin B)"))
    add_legend(ax, legend_entries or create_path_legend_entries())
    canvas.add_drag_handle(ax, "a", "b")


def draw_path(
    canvas: Canvas,
    ax: Axes,
    coordinates: Sequence[Array],
    name: str = "path",
    colour: str = BLACK,
    outlined: bool = False,
) -> None:
    """Draw a run's (x, y) `coordinates`, with a ring at the start and a large dot at the end.

    `outlined` adds a black outline, for contrast with points of the same colour.
    """
    x, y = coordinates
    point_count = canvas.select_iteration(len(x) - 1) + 1
    x = x[:point_count]
    y = y[:point_count]
    if outlined:
        canvas.draw_line(ax, f"{name} outline", x, y, BLACK, lw=3.6)
        canvas.draw_dots(ax, f"{name} end outline", x[-1:], y[-1:], BLACK, 11.5)
    canvas.draw_line(ax, name, x, y, colour, lw=1.8)
    canvas.draw_dots(ax, f"{name} steps", x[:MAX_MARKED_STEPS], y[:MAX_MARKED_STEPS], colour, 5)
    canvas.draw_ring(ax, f"{name} start", x[:1], y[:1], colour)
    canvas.draw_dots(ax, f"{name} end", x[-1:], y[-1:], colour, 8.5)


def draw_reference_line(canvas: Canvas, ax: Axes, name: str, y: float) -> None:
    """Draw a horizontal line in DASHED_STYLE across the current limits of `ax`."""
    canvas.draw_line(ax, name, ax.get_xlim(), [y, y], GREY, lw=1.4, ls="--")


def create_iteration_plot(
    canvas: Canvas,
    ax: Axes,
    y_label: str,
    colours: dict[str, str],
    y_limits: tuple[float, float] | None = None,
    included_values: Sequence[float] = (),
    mark_prefix: str = "",
) -> Callable[[Sequence[Array]], None]:
    """Return a function that draws one series against the iteration for each name in `colours`.

    Without `y_limits`, the y-axis fits the series and `included_values` in each frame.
    """
    ax.set(xlabel=translate_message("iteration"), ylabel=y_label)
    canvas.add_dynamic_axes(ax.xaxis)
    if y_limits is None:
        canvas.add_dynamic_axes(ax.yaxis)
    else:
        low, high = y_limits
        padding = 0.05 * (high - low)
        ax.set_ylim(low - padding, high + padding)
    _add_series_legend(ax, colours)

    def draw_series(series: Sequence[Array]) -> None:
        last_iteration = max(map(len, series)) - 1
        max_intervals = 3 if ax.bbox.width < NARROW_PANEL_POINTS else 4
        canvas.set_limits(ax.xaxis, 0, last_iteration, integer=True, max_intervals=max_intervals)
        if y_limits is None:
            values = np.concatenate([*series, included_values])
            values = values[np.isfinite(values)]
            if len(values):
                canvas.set_limits(ax.yaxis, values.min(), values.max())
            else:
                canvas.set_limits(ax.yaxis, -1, 0)
        marked = slice(None) if last_iteration <= MAX_MARKED_STEPS else slice(-1, None)
        for (name, colour), y in zip(colours.items(), series):
            y = y[: canvas.select_iteration(len(y) - 1) + 1]
            x = np.arange(len(y))
            canvas.draw_line(ax, mark_prefix + name, x, y, colour)
            canvas.draw_dots(ax, f"{mark_prefix}{name} steps", x[marked], y[marked], colour, 5.5)

    return draw_series


def _add_series_legend(ax: Axes, colours: dict[str, str]) -> None:
    """Label two to four series by name, and more by number."""
    if len(colours) <= 1:
        return
    if len(colours) > 4:
        colours = dict(zip(make_numbered_labels(len(colours)), colours.values()))
    if len(colours) > 5:
        add_legend(ax, colours, fontsize=9, handlelength=0.5)
    else:
        add_legend(ax, colours)


def create_loglik_plot(
    canvas: Canvas, ax: Axes, max_loglik: float | None = None, has_prior: bool = False
) -> Callable[[Array], None]:
    """Return a function that draws log-likelihoods by iteration, and a line at `max_loglik`."""
    y_label = "ℓ + log prior" if has_prior else translate_message("log-likelihood")
    draw_series = create_iteration_plot(
        canvas, ax, y_label, {"loglik": BLACK}, included_values=[max_loglik] if max_loglik else []
    )
    if max_loglik is None:
        ax.set_title(translate_message("The climb"))
    else:
        add_legend(
            ax, {translate_message("this run"): BLACK, translate_message("best"): DASHED_STYLE}
        )

    def draw_logliks(logliks: Array) -> None:
        draw_series([logliks])
        if max_loglik is not None:
            draw_reference_line(canvas, ax, "best", max_loglik)

    return draw_logliks
