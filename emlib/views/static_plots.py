"""Captioned plots that have no controls."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..fitting.result import Fit
from ..numerics import Array
from . import panels
from .canvas import Canvas
from .dispatch import create_model_plot
from .image_grid import IMAGE_SPACING, compute_image_size, create_image_grid
from .style import FIGURE_WIDTH_INCHES, GREY, LIGHT_GREY, use_style

MAX_LEGEND_ENTRIES = 4  # in all the panels together
HISTOGRAM_BIN_COUNT = 30
MAX_IMAGE_ROW_INCHES = 7.6
MAX_IMAGE_LABEL_LENGTH = 13


def picture(*fits: Fit, titles: Sequence[str] = ()) -> Canvas:
    """Plot each fit over its data, in a panel of its own."""
    with use_style():
        width = FIGURE_WIDTH_INCHES if len(fits) > 1 else 7.5
        canvas = Canvas("", [1] * len(fits), width=width, height=2.8)
        draw_functions = []
        for index, (ax, fit) in enumerate(zip(canvas.axes, fits)):
            first_description = canvas.description
            draw_functions.append(create_model_plot(fit.adapted_model, canvas, ax))
            if first_description:  # the caption describes only the first panel
                canvas.description = first_description
            names = fit.adapted_model.names
            if titles:
                ax.set_title(titles[index])
            elif 0 < len(names) <= MAX_LEGEND_ENTRIES // len(fits):
                panels.add_legend(ax, panels.assign_component_colours(names))

    def draw_frame() -> None:
        for draw_theta, fit in zip(draw_functions, fits):
            t = canvas.select_iteration(fit.iterations)
            draw_theta(fit.get_fields(t))

    canvas.redraw_frame = draw_frame
    draw_frame()
    return canvas


def histograms(samples: Mapping[str, ArrayLike], caption: str) -> Canvas:
    """Plot one histogram for each name in `samples`, which may be a DataFrame."""
    panel_count = len(samples.keys())  # the length of a DataFrame is its row count
    with use_style():
        canvas = Canvas(caption, [1] * panel_count, height=2.5)
        for ax, (name, values) in zip(canvas.axes, samples.items()):
            ax.hist(values, HISTOGRAM_BIN_COUNT, color=GREY, edgecolor=LIGHT_GREY, lw=0.4)
            ax.set(xlabel=name, ylabel="count")
    return canvas


def images(rows: Mapping[str, ArrayLike], caption: str) -> Canvas:
    """Plot a row of square images for each name in `rows`. 0 is white, 1 black and NaN blue."""
    arrays = {name: np.atleast_2d(np.asarray(row, dtype=float)) for name, row in rows.items()}
    first_array = next(iter(arrays.values()))
    column_count = len(first_array)
    image_size = compute_image_size(first_array.shape[1])
    _validate_images(arrays)
    inches_per_image = min(MAX_IMAGE_ROW_INCHES / column_count, 1)
    width = inches_per_image * column_count + 1.4
    height = inches_per_image * len(rows) + 0.2
    with use_style():
        canvas = Canvas(caption, width=width, height=height)
        (ax,) = canvas.axes
        ax.set_position((1.3 / width, 0.1 / height, 1 - 1.4 / width, 1 - 0.2 / height))
        draw_images = create_image_grid(canvas, ax, image_size, column_count, len(rows))
        draw_images(np.vstack(list(arrays.values())))
        row_centres = (image_size + IMAGE_SPACING) * np.arange(len(rows)) + (image_size - 1) / 2
        labels = [canvas.format_label(name, MAX_IMAGE_LABEL_LENGTH) for name in rows]
        ax.set_yticks(row_centres, labels)
        ax.tick_params(length=0)
    return canvas


def _validate_images(arrays: Mapping[str, Array]) -> None:
    for name, array in arrays.items():
        invalid_values = array[(array < 0) | (array > 1)]
        if invalid_values.size:
            raise ValueError(
                f"rows[{name!r}] contains {invalid_values[0]:g}, but pixel values must be from "
                "0 to 1. Divide them by their maximum."
            )
    image_counts = {name: len(array) for name, array in arrays.items()}
    if len(set(image_counts.values())) > 1:
        raise ValueError(
            "Every entry of rows must have the same number of images, "
            f"but the counts are {image_counts}."
        )
