"""Select the rows to plot, and colour them by component."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from ...numerics import Array, IndexArray, find_distinct_rows
from ...table import get_component_colour
from ..canvas import Canvas

MAX_POINTS = 600  # the size of the random sample in a plot; a fit always uses every row
GRID_SIZE = 20  # a sample also has one row from each occupied cell of a grid with this many a side
MIN_POINTS_PER_COMPONENT = 15
MAX_CONFIDENCE = 3  # a point's colour has levels from 0, which is UNCERTAIN_COLOUR, to this
UNCERTAIN_COLOUR = "#B0B0B0"


def create_row_sampler(canvas: Canvas, x: Array, counts: Array) -> Callable[[Array], IndexArray]:
    """Return a function from responsibilities to the indices of the rows to plot.

    `x` holds the one or two plotted columns.
    """
    rows = np.flatnonzero(counts)
    if len(rows) <= MAX_POINTS:
        return lambda _: rows
    canvas.description += (
        f" Only a sample of the {len(rows):,} rows is drawn, with some from every component and "
        "every outlying spot. The fit uses them all."
    )
    shuffled_rows = np.random.default_rng(0).permutation(rows)
    low = np.nanmin(x, 0)
    high = np.nanmax(x, 0)
    grid_coordinates = (x[shuffled_rows] - low) / (high - low) * GRID_SIZE
    cells = np.nan_to_num(grid_coordinates, nan=GRID_SIZE + 1).astype(int)
    first_in_cell = find_distinct_rows(cells)[0]
    fixed_rows = np.union1d(shuffled_rows[:MAX_POINTS], shuffled_rows[first_in_cell])

    def sample_rows(r: Array) -> IndexArray:
        components = r.argmax(1)[shuffled_rows]
        rows_by_component = [
            shuffled_rows[components == j][:MIN_POINTS_PER_COMPONENT] for j in range(r.shape[1])
        ]
        return np.union1d(fixed_rows, np.concatenate(rows_by_component))

    return sample_rows


def draw_points(canvas: Canvas, ax: Axes, x: Array, y: Array, r: Array, size: float) -> None:
    """Draw each point in its most probable component's colour, greyer for a lower probability."""
    k = r.shape[1]
    if k > 1:
        confidences = np.rint(MAX_CONFIDENCE * (r.max(1) - 1 / k) / (1 - 1 / k + 1e-12))
    else:
        confidences = MAX_CONFIDENCE
    level_count = MAX_CONFIDENCE + 1
    shades = (level_count * r.argmax(1) + confidences).astype(int)
    for shade in np.unique(shades):
        component, confidence = divmod(shade, level_count)
        colour = np.average(
            [to_rgb(get_component_colour(component)), to_rgb(UNCERTAIN_COLOUR)],
            axis=0,
            weights=[confidence, MAX_CONFIDENCE - confidence],
        )
        has_shade = shades == shade
        canvas.draw_dots(ax, f"shade {shade}", x[has_shade], y[has_shade], tuple(colour), size)
