"""Render a figure together with its table and its status line."""

import html
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Bbox, BboxTransformFrom
from PIL import Image

from ..i18n import FULL_WIDTH_PUNCTUATION, translate_message
from ..table import Table, compute_display_width, get_component_colour
from .fonts import replace_missing_glyphs
from .style import BLACK, RASTER_DPI, use_style

MimeBundle = tuple[dict[str, bytes | str], dict[str, dict[str, int | str]]]  # data, metadata

# Lengths in inches.
ROW_HEIGHT = 0.3
COLUMN_WIDTH = 0.82
LINE_HEIGHT = 0.21
CHARACTER_WIDTH = 0.09
PADDING = 0.12

DISPLAY_DPI = 100  # CSS pixels per inch of a figure in a notebook
BOLD_FONT = {"weight": "bold", "family": "DejaVu Sans"}  # a Chinese font may have no bold weight
# A word or one Chinese character, with the full-width punctuation and spaces that follow it.
UNBREAKABLE_TOKEN = re.compile(
    rf"[^\s\u3000-\uffef]+[{FULL_WIDTH_PUNCTUATION}]*\s*|\S[{FULL_WIDTH_PUNCTUATION}]*\s*"
)


class FigureSnapshot(NamedTuple):
    """A figure, with a `table` to its right and an HTML `status` below it."""

    figure: Figure
    status: str = ""
    table: Table | None = None

    def render_bytes(self, file_format: str, dpi: float = RASTER_DPI) -> bytes:
        right, top = self.figure.get_size_inches()
        bottom = 0.0
        artists: list[Artist] = []
        buffer = io.BytesIO()
        with use_style():
            if self.table:
                artists += _create_table_artists(self.table, right, top)
                right += COLUMN_WIDTH * len(self.table.lines[0]) + 2 * PADDING
                bottom = min(0, top - ROW_HEIGHT * (len(self.table.lines) + 1))
            status_lines = _wrap_status(self.status, right)
            if status_lines:
                status_text = "\n".join(status_lines)
                artists.append(Text(PADDING, bottom - 0.04, status_text, color=BLACK, va="top"))
                bottom -= LINE_HEIGHT * len(status_lines) + PADDING
            bounds = Bbox.from_extents(0, bottom, right, top)
            with _add_artists(self.figure, artists), _use_drawable_text(self.figure, file_format):
                self.figure.savefig(buffer, format=file_format, dpi=dpi, bbox_inches=bounds)
        return buffer.getvalue()

    def render_image(self, dpi: float) -> Image.Image:
        return Image.open(io.BytesIO(self.render_bytes("tiff", dpi))).convert("RGB")

    def create_mime_bundle(self, caption: str) -> MimeBundle:
        """Return a PNG notebook output, which displays without a kernel."""
        image = self.render_image(RASTER_DPI).quantize(255, Image.Quantize.FASTOCTREE)
        buffer = io.BytesIO()
        image.save(buffer, "png")
        data: dict[str, bytes | str] = {
            "image/png": buffer.getvalue(),
            "text/plain": translate_message("Figure: {caption}", caption=caption),
        }
        display_width = round(DISPLAY_DPI * image.width / RASTER_DPI)
        return data, {"image/png": {"width": display_width, "alt": caption}}


@contextmanager
def _add_artists(figure: Figure, artists: list[Artist]) -> Iterator[None]:
    """Add `artists`, whose coordinates are in inches, to `figure` within the context."""
    # Cropping in `savefig` shifts `transFigure`, so position the artists relative to that.
    inches_to_fractions = BboxTransformFrom(Bbox.from_bounds(0, 0, *figure.get_size_inches()))
    for artist in artists:
        artist.set_transform(inches_to_fractions + figure.transFigure)
        figure.add_artist(artist).set_clip_on(False)
    try:
        yield
    finally:
        for artist in artists:
            artist.remove()


@contextmanager
def _use_drawable_text(figure: Figure, file_format: str) -> Iterator[None]:
    """Replace missing glyphs within the context, except in SVG, whose viewer supplies the fonts."""
    artists = [] if file_format == "svg" else figure.findobj(Text)
    original_texts = {artist: artist.get_text() for artist in artists}
    if any(compute_display_width(text) > len(text) for text in original_texts.values()):
        rcParams["pdf.fonttype"] = 3  # Type 42 cannot embed the outlines of every Chinese font
    try:
        for artist, text in original_texts.items():
            artist.set_text(replace_missing_glyphs(text))
        yield
    finally:
        for artist, text in original_texts.items():
            artist.set_text(text)


def _create_table_artists(table: Table, left: float, top: float) -> Iterator[Artist]:
    top -= ROW_HEIGHT / 2
    height = ROW_HEIGHT * len(table.lines)
    for column_index, cells in enumerate(zip(*table.lines)):
        column_left = left + PADDING + column_index * COLUMN_WIDTH
        component = table.tints.get(column_index)
        if component is not None:
            colour = get_component_colour(component)
            yield Rectangle((column_left, top), COLUMN_WIDTH, -height, fc=colour, alpha=0.22, lw=0)
        for row_index, cell in enumerate(cells):
            font: Any = {}
            if row_index == 0:
                font["size"] = 10.5
                if cell.isascii():
                    font |= BOLD_FONT
            x = column_left + COLUMN_WIDTH - 0.06
            y = top - (row_index + 0.5) * ROW_HEIGHT
            yield Text(x, y, cell, color=BLACK, va="center", ha="right", **font)


def _wrap_status(status: str, width_inches: float) -> list[str]:
    """Convert the HTML `status` to lines of plain text that fit in `width_inches`."""
    with_newlines = re.sub("<br>|<div", r"\n\g<0>", status)
    text = html.unescape(re.sub("<[^>]*>", "", with_newlines))
    max_width = int((width_inches - 2 * PADDING) / CHARACTER_WIDTH)
    lines = []
    for paragraph in text.splitlines():
        if paragraph:
            lines += _wrap_paragraph(paragraph, max_width)
    return lines


def _wrap_paragraph(paragraph: str, max_width: int) -> list[str]:
    lines = [""]
    for token in UNBREAKABLE_TOKEN.findall(paragraph):
        if compute_display_width(lines[-1] + token.rstrip()) > max_width:
            lines.append("")
        lines[-1] += token
    return lines
