"""Render a canvas for the browser: one background SVG, and SVG fragments for each frame."""

import io
import re
from functools import cached_property, lru_cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import RendererSVG

from ..i18n import mark_for_translation, normalize_spacing, translate_message
from .canvas import Canvas
from .style import POINTS_PER_INCH, RASTER_DPI, use_style

AXIS_CACHE_SIZE = 64
EMPTY_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
DRAG_HINT = mark_for_translation(" Drag in the picture to move the start.")


class SvgRenderer:
    """Produces the `scene` and `frame` data of a PlotWidget. All lengths are in points."""

    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self.width = POINTS_PER_INCH * canvas.size[0]
        self.height = POINTS_PER_INCH * canvas.size[1]
        self._render_axis_cached = lru_cache(AXIS_CACHE_SIZE)(self._render_axis)

    @cached_property
    def scene(self) -> dict[str, Any]:
        """The background SVG, the caption and the geometry of the panels."""
        canvas = self.canvas
        svg = self._render_background()
        draggable_axes = [handle.ax for handle in canvas.drag_handles]
        panels = [
            {
                "left": POINTS_PER_INCH * left,
                "width": POINTS_PER_INCH * (right - left),
                "box": ax.bbox.bounds,
                "draggable": ax in draggable_axes,
            }
            for ax, left, right in zip(canvas.axes, canvas.panel_edges, canvas.panel_edges[1:])
        ]
        caption = canvas.caption
        if draggable_axes:
            caption += translate_message(DRAG_HINT)
        return {
            "panels": panels,
            "caption": normalize_spacing(caption),
            "svg": svg,
            "width": self.width,
            "height": self.height,
        }

    def render_frame(self) -> list[tuple[str, str]]:
        """Return two layers for each panel: its dynamic axes and its marks."""
        return [self._render_panel(ax) for ax in self.canvas.axes]

    def _render_background(self) -> str:
        buffer = io.StringIO()
        with use_style(), self.canvas.hide_dynamic_artists():
            self.canvas.figure.savefig(
                buffer, format="svg", dpi=RASTER_DPI, metadata=EMPTY_METADATA
            )
        # Truncate path coordinates to one decimal, to reduce the message size.
        svg = re.sub(r"([ML]) (-?\d+\.\d)\d* (-?\d+\.\d)\d* \n", r"\1\2 \3", buffer.getvalue())
        return _add_fallback_fonts(svg)

    def _render_panel(self, ax: Axes) -> tuple[str, str]:
        axes_layer = "".join(
            self._render_axis_cached(axis, *axis.get_view_interval())
            for axis in self.canvas.dynamic_axes
            if axis.axes is ax
        )
        left, bottom, width, height = ax.bbox.bounds
        limits = ax.viewLim.get_points()
        top_left = limits.diagonal()
        scale = (width, -height) / (limits[1] - limits[0])
        paths = "".join(
            mark.render_svg((points - top_left) * scale)
            for mark, points in self.canvas.iterate_marks(ax)
        )
        # A nested <svg> element clips the paths to the axes.
        marks_layer = (
            f'<svg x="{left:.1f}" y="{self.height - bottom - height:.1f}" width="{width:.1f}" '
            f'height="{height:.1f}" fill="none" stroke-linecap="round" stroke-linejoin="round">'
            f"{paths}</svg>"
        )
        return axes_layer, marks_layer

    def _render_axis(self, axis: Axis, *limits: float) -> str:
        """Return the SVG elements of `axis`. `limits` serve only as the cache key."""
        buffer = io.StringIO()
        with use_style():
            renderer = RendererSVG(self.width, self.height, buffer, metadata=EMPTY_METADATA)
            axis.draw(renderer)
            renderer.finalize()
        document = buffer.getvalue()
        # Omit <defs>, whose style sheet would apply to the whole page.
        body = document[document.index("</defs>") + len("</defs>") : document.rindex("</svg>")]
        return re.sub(r"</?g\b[^>]*>|\n *", " ", _add_fallback_fonts(body))


def _add_fallback_fonts(svg: str) -> str:
    return svg.replace(
        "'DejaVu Sans'", "'DejaVu Sans', Verdana, 'PingFang SC', 'Microsoft YaHei', sans-serif"
    )
