"""The matplotlib style of every figure. The background is opaque white, to suit both Lab themes."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.colors import LinearSegmentedColormap

from .fonts import get_font_families

BLACK = "#1A1A1A"
GREY = "#6B6B6B"
LIGHT_GREY = "#D4D4D4"
SURFACE_COLORMAP = LinearSegmentedColormap.from_list("surface", ["#FFFFFF", "#EFE9D2", "#D9B95B"])
FIGURE_WIDTH_INCHES = 9.0
RASTER_DPI = 200  # enough for a high-density display
POINTS_PER_INCH = 72


@contextmanager
def use_style() -> Iterator[None]:
    """Apply the course's rcParams within the context."""
    settings: Any = {
        "font.family": get_font_families(),
        "font.size": 11.5,
        "text.parse_math": False,  # a $ in a column name is literal
        "text.usetex": False,
        "svg.fonttype": "none",
        # A rebuilt scene must give identical SVG, since a changed scene cancels a drag.
        "svg.hashsalt": "emlib",
        "pdf.fonttype": 42,
        "savefig.bbox": None,
        "axes.titlesize": 12,
        "axes.titlelocation": "left",
        "axes.titley": 1.0,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "figure.facecolor": "white",
        "legend.frameon": False,
        "legend.fontsize": 11,
        "legend.handlelength": 1.1,
        "legend.handletextpad": 0.4,
        "legend.columnspacing": 0.7,
        "legend.borderaxespad": 0.1,
        "contour.negative_linestyle": "solid",
        "lines.linewidth": 2.2,
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        # The browser renders SVG text, and snapshot.py replaces missing glyphs in other formats.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield
