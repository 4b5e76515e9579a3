"""Covariance ellipses over the first two columns of the data."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ...numerics import Array
from ...table import get_component_colour
from ..canvas import Canvas
from ..style import BLACK

ANGLES = np.linspace(0, 2 * np.pi, 49)
UNIT_CIRCLE = np.array([np.cos(ANGLES), np.sin(ANGLES)])


def compute_ellipses(means: Array, covariances: Array) -> Array:
    """Return the contours at two standard deviations, with shape (k, 2, points).

    A last axis of length 1 in `covariances` means that it holds diagonals.
    """
    if covariances.shape[-1] > 1:
        matrices = covariances[:, :2, :2]
    else:
        matrices = covariances[:, :2] * np.eye(2)
    eigenvalues, eigenvectors = np.linalg.eigh(matrices)
    semi_axes = 2 * eigenvectors * np.sqrt(eigenvalues.clip(0))[:, None]
    return means[:, :2, None] + semi_axes @ UNIT_CIRCLE


class EllipsePlot:
    """Axes for the first two columns of `x`, whose limits fit the data and the ellipses."""

    def __init__(self, canvas: Canvas, ax: Axes, x: Array, columns: list[str]) -> None:
        canvas.description += " Each ellipse lies two standard deviations from its centre."
        if len(columns) > 2:
            canvas.description += " The first two columns are shown."
        ax.set(xlabel=canvas.format_label(columns[0]), ylabel=canvas.format_label(columns[1]))
        canvas.add_dynamic_axes(ax.xaxis, ax.yaxis)
        self._canvas = canvas
        self._ax = ax
        self._data_bounds = np.array([np.nanmin(x[:, :2], 0), np.nanmax(x[:, :2], 0)]).T

    def draw_components(
        self, means: Array, covariances: Array, included_points: Sequence[Array] = ()
    ) -> None:
        """`included_points` lists further arrays of shape (2, points) for the limits to contain."""
        canvas = self._canvas
        ax = self._ax
        ellipses = compute_ellipses(means, covariances)
        points = np.hstack([self._data_bounds, *ellipses, *included_points])
        for axis, coordinates in zip((ax.xaxis, ax.yaxis), points):
            canvas.set_limits(axis, coordinates.min(), coordinates.max(), max_intervals=8)
        for j, (mean, ellipse) in enumerate(zip(means, ellipses)):
            colour = get_component_colour(j)
            canvas.draw_line(ax, f"component {j + 1}", ellipse[0], ellipse[1], colour)
            canvas.draw_dots(ax, f"mean {j + 1} outline", mean[:1], mean[1:2], BLACK, 12)
            canvas.draw_dots(ax, f"mean {j + 1}", mean[:1], mean[1:2], colour, 8)
