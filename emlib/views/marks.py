"""Marks: the lines, dots, tiles and areas that change between frames.

A mark renders as an SVG path for the browser, or as a matplotlib artist for a file.
"""

import re
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.typing import ColorType

from ..numerics import Array

DASH_PATTERNS = {"-": (), "--": (4, 2.5), ":": (0.5, 2.5)}  # in line widths
MARKERS = {"dots": "o", "tiles": "s"}
# Consecutive SVG line commands in which a coordinate is nan or inf.
NON_FINITE_SEGMENTS = re.compile(r"(?:L(?:\S*[ni]\S* [^L]+|\S+ -?[ni][^L]*))+L?")


class Mark:
    """The style of one mark. `kind` is "line", "area", "dots" or "tiles"."""

    def __init__(
        self, ax: Axes, kind: str, colour: ColorType, width: float, linestyle: str = "-"
    ) -> None:
        self.ax = ax
        self.kind = kind
        self.colour = to_hex(colour)
        self.width = width
        self.dash_pattern = DASH_PATTERNS[linestyle]

    @cached_property
    def _svg_attributes(self) -> str:
        if self.kind == "area":
            return f'fill="{self.colour}"'
        if self.kind == "tiles":
            return f'stroke="{self.colour}" stroke-width="{self.width:.2f}" stroke-linecap="square"'
        dashes = " ".join(f"{length * self.width:g}" for length in self.dash_pattern) or "none"
        return f'stroke="{self.colour}" stroke-width="{self.width}" stroke-dasharray="{dashes}"'

    def render_svg(self, points: Array) -> str:
        """Return a <path> through `points`, which are in SVG coordinates."""
        if self.kind in MARKERS:
            # A marker is the line cap of a zero-length stroke.
            points = points[np.isfinite(points).all(1)]
            path = "M%.1f %.1fh0" * len(points) % tuple(points.ravel().tolist())
        else:
            # The leading non-finite segment becomes the path's initial move command.
            segments = "Lnan nan" + "L%.1f %.1f" * len(points) % tuple(points.flat)
            path = NON_FINITE_SEGMENTS.sub("M", segments)
        return f'<path d="{path.rstrip("M")}" {self._svg_attributes}/>'

    def create_artist(self, points: Array) -> Artist:
        """Return an artist for `points`, which are in data coordinates."""
        artist: Artist
        x, y = points.T
        if self.kind == "area":
            artist = Polygon(points, color=self.colour, lw=0)
        elif self.kind in MARKERS:
            marker = MARKERS[self.kind]
            artist = Line2D(x, y, color=self.colour, ls="", marker=marker, ms=self.width, mew=0)
        else:
            line_style: Any = {
                "lw": self.width,
                "ls": (0, self.dash_pattern) if self.dash_pattern else "-",
                "solid_capstyle": "round",
                "dash_capstyle": "round",
            }
            artist = Line2D(x, y, color=self.colour, snap=False, **line_style)
        artist.set(transform=self.ax.transData, clip_box=self.ax.bbox, figure=self.ax.figure)
        return artist
