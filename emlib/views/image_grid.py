"""A grid of small square greyscale images, each given as a flat row of pixels."""

import math
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from ..numerics import Array
from .canvas import Canvas
from .style import LIGHT_GREY

MAX_GREY_LEVEL = 16  # black; 0 is white
MISSING_LEVEL = -1
MISSING_COLOUR = "#BFD9EA"
IMAGE_SPACING = 1  # in pixels
PIXEL_OVERLAP_POINTS = 0.4  # hides the anti-aliased seam between two pixels
UNIT_BORDER = np.array([[0, 1, 1, 0, 0, np.nan], [0, 0, 1, 1, 0, np.nan]])  # NaN ends the line


def compute_image_size(pixel_count: int) -> int:
    """Return the side length of a square image with `pixel_count` pixels."""
    image_size = math.isqrt(pixel_count)
    if image_size**2 != pixel_count:
        raise ValueError(f"Each image has {pixel_count} values, which is not a square number.")
    return image_size


def create_image_grid(
    canvas: Canvas, ax: Axes, image_size: int, column_count: int, row_count: int
) -> Callable[[Array], None]:
    """Return a function that draws an array of shape (images, pixels), with values from 0 to 1."""
    cell_size = image_size + IMAGE_SPACING
    pixel_points = min(ax.bbox.size / (cell_size * np.array([column_count, row_count])))
    ax.set_xlim(-1, ax.bbox.width / pixel_points - 1)
    ax.set_ylim(ax.bbox.height / pixel_points - 1, -1)
    ax.set(xticks=[], yticks=[], frame_on=False)
    tile_size = pixel_points + PIXEL_OVERLAP_POINTS
    border_x, border_y = UNIT_BORDER * image_size - 0.5
    pixel_y, pixel_x = np.divmod(np.arange(image_size**2), image_size)

    def draw_images(images: Array) -> None:
        rows, columns = np.divmod(np.arange(len(images))[:, None], column_count)
        left = cell_size * columns
        top = cell_size * rows
        x = left + pixel_x
        y = top + pixel_y
        levels = np.nan_to_num(np.rint(images * MAX_GREY_LEVEL), nan=MISSING_LEVEL)
        for level in np.setdiff1d(levels, [0]):
            colour = MISSING_COLOUR if level == MISSING_LEVEL else str(1 - level / MAX_GREY_LEVEL)
            has_level = levels == level
            canvas.draw_tiles(ax, f"shade {level}", x[has_level], y[has_level], colour, tile_size)
        canvas.draw_line(
            ax, "borders", (left + border_x).ravel(), (top + border_y).ravel(), LIGHT_GREY, 1
        )

    return draw_images
