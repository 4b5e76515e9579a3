"""A figure of panels, with a static background and a set of marks for each frame."""

import html
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from IPython.display import display
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FixedLocator
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from ..i18n import normalize_spacing, translate_message
from ..numerics import Array
from ..table import Table
from .export import sample_iterations, save_figure
from .fonts import can_draw
from .marks import Mark
from .snapshot import FigureSnapshot
from .style import BLACK, FIGURE_WIDTH_INCHES, POINTS_PER_INCH

# The margins around each panel, in inches.
TOP_MARGIN = 0.36
RIGHT_MARGIN = 0.16
BOTTOM_MARGIN = 0.56
LEFT_MARGIN = 0.95
COMPACT_LEFT_MARGIN = 0.68  # for panels narrower than COMPACT_PANEL_WIDTH
WIDE_LEFT_MARGIN = 1.02  # for long tick labels
COMPACT_PANEL_WIDTH = 3.7

MIN_RELATIVE_RANGE = 4e-4  # five-digit tick labels cannot resolve a narrower axis


class DragHandle(NamedTuple):
    """The sliders that a drag in `ax` sets, for x and for y. "" leaves a direction unbound."""

    ax: Axes
    slider_names: tuple[str, str]


class Canvas:
    """A row of panels. Plot the background on `axes`, and each frame with the `draw_*` methods.

    Attributes:
        description: the start of the caption, to which plots may append.
        panel_edges: the x coordinates that divide the figure into panels, in inches.
        points_by_mark: the points of each mark in the current frame.
        table: the table beside the panels in the current frame, if any.
        last_iteration: the last iteration of the longest run in the current frame.
        redraw_frame: a callback that draws a static plot's marks again, for a GIF.
    """

    def __init__(
        self,
        caption: str,
        width_ratios: Sequence[float] = (1,),
        width: float = FIGURE_WIDTH_INCHES,
        height: float = 3.6,
        wide_margin_panels: Sequence[int] = (-1,),
    ) -> None:
        """`wide_margin_panels` indexes the panels with long y tick labels, like log-likelihoods."""
        self.description = caption
        self.size = (width, height)
        self.figure = Figure(self.size, dpi=POINTS_PER_INCH)  # SVG's unit is the point

        panel_count = len(width_ratios)
        is_compact = width / panel_count < COMPACT_PANEL_WIDTH
        left_margins = np.full(panel_count, COMPACT_LEFT_MARGIN if is_compact else LEFT_MARGIN)
        left_margins[list(wide_margin_panels)] = WIDE_LEFT_MARGIN
        total_axes_width = width - (left_margins + RIGHT_MARGIN).sum()
        axes_widths = total_axes_width * np.divide(width_ratios, sum(width_ratios))
        self.panel_edges = [0, *np.cumsum(left_margins + axes_widths + RIGHT_MARGIN).tolist()]
        self.axes = [
            self._add_axes(left, axes_width)
            for left, axes_width in zip(self.panel_edges[:-1] + left_margins, axes_widths)
        ]

        self.drag_handles: list[DragHandle] = []
        self.dynamic_axes: list[Axis] = []
        self.redraw_frame: Callable[[], None] = lambda: None
        self._footnote_markers: dict[str, str] = {}
        self._marks: dict[str, Mark] = {}
        self._frame_artist = self.figure.add_artist(_FrameArtist(self))
        self.begin_frame()

    def _add_axes(self, left_inches: float, width_inches: float) -> Axes:
        figure_width, figure_height = self.size
        bounds = (
            left_inches / figure_width,
            BOTTOM_MARGIN / figure_height,
            width_inches / figure_width,
            1 - (BOTTOM_MARGIN + TOP_MARGIN) / figure_height,
        )
        ax = self.figure.add_axes(bounds)
        ax.locator_params(nbins=5, steps=[1, 2, 5, 10])
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(lambda value, _: _format_tick(value))
        return ax

    def begin_frame(
        self, iteration: int | None = None, faded: bool = False, dragged_ax: Axes | None = None
    ) -> None:
        """Clear the marks. `iteration=None` selects the last, and `dragged_ax` keeps its limits."""
        self.points_by_mark: dict[str, Array] = {}
        self.table: Table | None = None
        self.faded = faded
        self.last_iteration = 0
        self._iteration = iteration
        self._dragged_ax = dragged_ax

    def select_iteration(self, last_iteration: int) -> int:
        """Register a run that ends at `last_iteration`, and return the iteration to show of it."""
        self.last_iteration = max(self.last_iteration, last_iteration)
        if self._iteration is None:
            return last_iteration
        return min(self._iteration, last_iteration)

    def add_drag_handle(self, ax: Axes, x_slider: str = "", y_slider: str = "") -> None:
        """Let a drag in `ax` set the named sliders. A drag uses the nearest handle in its panel."""
        self.drag_handles.append(DragHandle(ax, (x_slider, y_slider)))

    @property
    def caption(self) -> str:
        """`description`, followed by the footnotes from `format_label`."""
        footnotes = (f"{marker} is {text}." for text, marker in self._footnote_markers.items())
        return normalize_spacing(" ".join([self.description, *footnotes]).strip())

    def format_label(self, text: str, max_length: int = 24) -> str:
        """Return `text`, or a footnote marker if it exceeds `max_length` or has missing glyphs."""
        if can_draw(text) and len(text) <= max_length:
            return text
        return self._footnote_markers.setdefault(text, f"[{len(self._footnote_markers) + 1}]")

    def add_dynamic_axes(self, *axes: Axis) -> None:
        """Render these x- or y-axes with each frame, so that `set_limits` can change them."""
        for axis in axes:
            axis.set_major_locator(FixedLocator([0, 1]))
            self.dynamic_axes.append(axis)

    def set_limits(
        self, axis: Axis, low: float, high: float, integer: bool = False, max_intervals: int = 4
    ) -> None:
        """Give a dynamic axis round ticks, and limits that contain `low` and `high`."""
        if axis.axes is self._dragged_ax:
            return
        if integer:
            high = max(high, low + 2)
        elif high - low <= MIN_RELATIVE_RANGE * abs(high):
            low = high - (MIN_RELATIVE_RANGE * abs(high) or 1)
        step = _round_up_tick_step((high - low) / max_intervals)
        if integer:
            step = max(step, 1)
        ticks = step * np.arange(math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6) + 1)
        padding = 0.04 * (ticks[-1] - ticks[0])
        axis.set_view_interval(ticks[0] - padding, ticks[-1] + padding, ignore=True)
        axis.set_major_locator(FixedLocator(ticks.tolist()))

    def draw_line(
        self,
        ax: Axes,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        colour: ColorType = BLACK,
        lw: float = 2.2,
        ls: str = "-",
    ) -> None:
        self._draw_mark(ax, name, x, y, "line", colour, lw, ls)

    def draw_area(self, ax: Axes, name: str, x: ArrayLike, y: ArrayLike, colour: ColorType) -> None:
        self._draw_mark(ax, name, x, y, "area", colour, 0)

    def draw_dots(
        self,
        ax: Axes,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        colour: ColorType = BLACK,
        size: float = 6,
    ) -> None:
        self._draw_mark(ax, name, x, y, "dots", colour, size)

    def draw_tiles(
        self, ax: Axes, name: str, x: ArrayLike, y: ArrayLike, colour: ColorType, size: float
    ) -> None:
        self._draw_mark(ax, name, x, y, "tiles", colour, size)

    def draw_ring(
        self, ax: Axes, name: str, x: ArrayLike, y: ArrayLike, colour: ColorType = BLACK
    ) -> None:
        """Draw the hollow marker that denotes a start."""
        self.draw_dots(ax, name, x, y, colour, 15)
        self.draw_dots(ax, f"{name} centre", x, y, "white", 10.5)

    def _draw_mark(self, ax: Axes, name: str, x: ArrayLike, y: ArrayLike, *style: Any) -> None:
        """Set the points of mark `name`. `style` applies only the first time `name` is drawn."""
        if name in self._marks and self._marks[name].ax is not ax:
            name += f" in panel {self.axes.index(ax) + 1}"
        if name not in self._marks:
            self._marks[name] = Mark(ax, *style)
        self.points_by_mark[name] = np.array([x, y], dtype=float).T

    def iterate_marks(self, ax: Axes) -> Iterator[tuple[Mark, Array]]:
        """Yield each mark of the current frame in `ax`, with its points."""
        for name, points in self.points_by_mark.items():
            mark = self._marks[name]
            if mark.ax is ax:
                yield mark, points

    @contextmanager
    def hide_dynamic_artists(self) -> Iterator[None]:
        """Show only the static background within the context."""
        artists = [self._frame_artist, *self.dynamic_axes]
        for artist in artists:
            artist.set_visible(False)
        try:
            yield
        finally:
            for artist in artists:
                artist.set_visible(True)

    def save(self, path: str | Path) -> Path:
        """Write the figure as .pdf, .svg or .png, or animate its iterations as .gif."""
        return save_figure(path, lambda: FigureSnapshot(self.figure), self._iterate_snapshots)

    def _iterate_snapshots(self) -> Iterator[FigureSnapshot]:
        last_iteration = self.last_iteration
        if last_iteration == 0:
            yield FigureSnapshot(self.figure)
            return
        for t in sample_iterations(last_iteration):
            self.begin_frame(t)
            self.redraw_frame()
            status = translate_message("Iteration {t} of {last:,}.", t=t, last=last_iteration)
            yield FigureSnapshot(self.figure, status)

    def _ipython_display_(self) -> None:
        data, metadata = FigureSnapshot(self.figure).create_mime_bundle(self.caption)
        display(data, metadata=metadata, raw=True)
        caption_data = {"text/html": format_caption_html(self.caption), "text/plain": self.caption}
        display(caption_data, raw=True)


class _FrameArtist(Artist):
    """Draws the current frame's marks as part of the figure, so that `savefig` includes them."""

    zorder = 5

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.canvas = canvas

    def draw(self, renderer: RendererBase) -> None:
        if not self.get_visible():
            return
        for ax in self.canvas.axes:
            for mark, points in self.canvas.iterate_marks(ax):
                mark.create_artist(points).draw(renderer)
        if self.canvas.faded:
            overlay = Rectangle((0, 0), 1, 1, color="white", alpha=0.8)
            overlay.set_transform(self.canvas.figure.transFigure)
            overlay.draw(renderer)


def format_caption_html(caption: str) -> str:
    css = "line-height:1.35;opacity:.85;margin:0"
    return f'<p class="mathjax_ignore" style="{css}">{html.escape(caption)}</p>'


def _round_up_tick_step(min_step: float) -> float:
    """Return the smallest step of 1, 2 or 5 times a power of ten that is at least `min_step`."""
    power = 10.0 ** math.floor(math.log10(min_step))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= min_step)


def _format_tick(value: float) -> str:
    """Return a tick label short enough for the left margin."""
    if abs(value) >= 1e6:
        label = f"{value / 1e6:z.5g}M"
    elif abs(value) >= 1e4:
        label = f"{value / 1e3:z.5g}k"
    else:
        label = f"{value:z.5g}"
    return label.replace("-", "−")
