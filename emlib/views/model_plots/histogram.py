"""A histogram of one column, with the weighted density of each component over it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...numerics import Array
from ...table import get_component_colour
from ..canvas import Canvas
from ..dispatch import DrawTheta
from ..style import BLACK, LIGHT_GREY

GRID_POINT_COUNT = 240
MIN_BIN_COUNT = 12
MAX_BIN_COUNT = 50


class Histogram:
    """A histogram of `values`, one for each row of `model`, with densities evaluated on `grid`.

    `extra_row_arguments` follow `grid` when it is passed to the model as new rows.
    """

    def __init__(
        self,
        model: Any,
        canvas: Canvas,
        ax: Axes,
        values: Array,
        grid: Array,
        x_label: str,
        is_continuous: bool = False,
        extra_row_arguments: tuple[object, ...] = (),
    ) -> None:
        canvas.description += (
            " Grey bars are the data, coloured curves the weighted components, "
            "and the black curve their sum."
        )
        edges = _compute_bin_edges(values, model.n)
        counts = model.counts
        bar_heights = np.histogram(values, edges, weights=counts, density=True)[0]
        ax.set_xlim(min(grid[0], edges[0]), max(grid[-1], edges[-1]))
        ax.set(xlabel=canvas.format_label(x_label), ylabel="density" if is_continuous else "share")
        ax.locator_params(axis="x", nbins=7, integer=not is_continuous)
        canvas.add_dynamic_axes(ax.yaxis)

        self.max_bar_height = bar_heights.max()
        self._model = model
        self._canvas = canvas
        self._ax = ax
        self._grid = grid
        self._extra_row_arguments = extra_row_arguments
        self._outline_x = edges.repeat(2)
        self._outline_y = np.array([0, *bar_heights.repeat(2), 0])

    def compute_densities(self, theta: Any) -> Array:
        """Return the weighted density of each component, with shape (k, grid points)."""
        theta = self._model.schema.make_theta(map(np.asarray, theta))
        with np.errstate(all="ignore"):
            log_joint = self._model.compute_log_joint(theta, self._grid, *self._extra_row_arguments)
        return np.exp(log_joint).T

    def draw_bars(self, y_max: float) -> None:
        self._canvas.set_limits(self._ax.yaxis, 0, y_max, max_intervals=6)
        self._canvas.draw_area(self._ax, "data", self._outline_x, self._outline_y, LIGHT_GREY)

    def draw_densities(self, densities: Array) -> None:
        self._canvas.draw_line(self._ax, "sum", self._grid, densities.sum(0), BLACK, lw=1.4)
        for j, density in enumerate(densities):
            colour = get_component_colour(j)
            self._canvas.draw_line(self._ax, f"component {j + 1}", self._grid, density, colour)

    def draw_theta(self, theta: Any) -> None:
        densities = self.compute_densities(theta)
        self.draw_bars(max(densities.sum(0).max(), self.max_bar_height))
        self.draw_densities(densities)


def create_integer_grid(low: float, high: float) -> Array:
    return np.unique(np.linspace(low, high, GRID_POINT_COUNT).round())


def create_heads_histogram(model: Any, canvas: Canvas, ax: Axes, x_label: str) -> DrawTheta:
    """Plot `model.heads`, with each row scaled to the largest of `model.tosses`."""
    max_tosses = model.tosses.max()
    scaled_heads = np.rint(model.heads * max_tosses / np.maximum(model.tosses, 1)).ravel()
    grid = create_integer_grid(0, max_tosses)
    histogram = Histogram(
        model, canvas, ax, scaled_heads, grid, x_label, extra_row_arguments=(max_tosses,)
    )
    if np.ptp(model.tosses):
        canvas.description += f" Each row's heads are scaled to {max_tosses:g} tosses."
    return histogram.draw_theta


def _compute_bin_edges(values: Array, observation_count: float) -> Array:
    bin_count = np.clip(2 * observation_count**0.45, MIN_BIN_COUNT, MAX_BIN_COUNT)
    bin_width = np.ptp(values) / bin_count
    first_edge = values.min()
    if (values == np.rint(values)).all():  # each bin holds the same number of integers
        bin_width = max(np.ceil(bin_width), 1)
        first_edge -= 0.5
    return first_edge + bin_width * np.arange(np.ptp(values) // bin_width + 2)
