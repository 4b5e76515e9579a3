"""Write figure snapshots to PDF, SVG, PNG and GIF files."""

import io
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from ..i18n import translate_message
from .fonts import pop_font_warning
from .snapshot import FigureSnapshot

SUPPORTED_SUFFIXES = (".pdf", ".svg", ".png", ".gif")
GIF_DPI = 110
GIF_COLOUR_COUNT = 128
MAX_GIF_FRAMES = 50
TARGET_GIF_DURATION_MS = 8000
MIN_FRAME_DURATION_MS = 100
MAX_FRAME_DURATION_MS = 600
LAST_FRAME_DURATION_MS = 2000


def sample_iterations(last_iteration: int, max_count: int = MAX_GIF_FRAMES) -> list[int]:
    """Return 0 to `last_iteration`, or `max_count` geometrically spaced iterations at most."""
    if last_iteration < max_count:
        return list(range(last_iteration + 1))
    iterations = np.geomspace(1, last_iteration + 1, max_count).round().astype(int) - 1
    return np.unique(iterations).tolist()


def save_figure(
    path: str | Path,
    create_snapshot: Callable[[], FigureSnapshot],
    iterate_gif_snapshots: Callable[[], Iterator[FigureSnapshot]],
) -> Path:
    """Write a file in the format given by the suffix of `path`."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in SUPPORTED_SUFFIXES:
        raise ValueError(
            translate_message("path={name!r} must end in .pdf, .svg, .png or .gif.", name=path.name)
        )
    font_warning = pop_font_warning()
    if font_warning:
        warnings.warn_explicit(font_warning, UserWarning, "emlib", 0)
    if suffix == ".gif":
        path.write_bytes(_encode_gif(iterate_gif_snapshots()))
    else:
        path.write_bytes(create_snapshot().render_bytes(suffix.removeprefix(".")))
    return path


def _encode_gif(snapshots: Iterator[FigureSnapshot]) -> bytes:
    images = [snapshot.render_image(GIF_DPI) for snapshot in snapshots]
    size = max(image.size for image in images)
    frames = []
    for image in images:
        frame = Image.new("RGB", size, "white")
        frame.paste(image)
        frames.append(frame.quantize(GIF_COLOUR_COUNT, Image.Quantize.MEDIANCUT))

    duration_ms = TARGET_GIF_DURATION_MS // len(frames)
    duration_ms = min(max(duration_ms, MIN_FRAME_DURATION_MS), MAX_FRAME_DURATION_MS)
    durations = [duration_ms] * (len(frames) - 1) + [LAST_FRAME_DURATION_MS]
    buffer = io.BytesIO()
    frames[0].save(
        buffer, "gif", save_all=True, append_images=frames[1:], loop=0, duration=durations
    )
    return buffer.getvalue()
