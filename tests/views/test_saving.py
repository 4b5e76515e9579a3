"""`save` writes the frame that is displayed."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import emlib
from emlib import datasets, views
from tests.support import lessons

pytestmark = [
    pytest.mark.usefixtures("temporary_cwd"),
    pytest.mark.filterwarnings("error::UserWarning"),
]
PAPER_COINS = emlib.TwoCoins([5, 9, 8, 4, 7], 10)


def get_pixel(image, canvas, point):
    """Return the colour in `image` at `point`, in the data coordinates of the first panel."""
    scale = image.width / canvas.figure.bbox.width
    x, y = canvas.axes[0].transData.transform(point) * scale
    figure_height = canvas.figure.bbox.height * scale
    return image.convert("RGB").getpixel((round(x), round(figure_height - y)))


def test_png_and_savefig_contain_the_current_frame():
    explorer = emlib.explore(PAPER_COINS)
    explorer.set(a=0.1, b=0.9, iteration=1)
    canvas = explorer.canvas
    buffer = io.BytesIO()
    canvas.figure.savefig(buffer, dpi=150)
    fit = emlib.fit(PAPER_COINS, (0.1, 0.9))
    for image in (Image.open(buffer), Image.open(explorer.save("a.PNG"))):
        assert max(get_pixel(image, canvas, fit.path[1])) < 40
        assert min(get_pixel(image, canvas, (0.1, 0.9))) > 240


def test_pdf_and_svg_are_vector_graphics_with_table_and_status():
    explorer = views.stepper(PAPER_COINS)
    explorer.set(half=2)
    svg = explorer.save("a.svg").read_text("utf-8")
    assert ">21.30<" in svg
    assert "= 0.713" in svg
    assert "<image" not in svg
    assert re.search(r"stroke: #1a1a1a; stroke-width: 1.8", svg)
    pdf = explorer.save("a.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/Subtype /Image" not in pdf


def test_gif_animates_the_run_and_restores_the_explorer():
    explorer = emlib.explore(PAPER_COINS)
    original_frame = explorer.plot_widget.frame
    assert Image.open(explorer.save("a.gif")).n_frames == 21
    assert Image.open(explorer.save("b.gif", [{"a": 0.1}, {"a": 0.2}])).n_frames == 2
    assert explorer.plot_widget.frame == original_frame
    assert explorer.values == {"a": 0.6, "b": 0.5}
    assert Image.open(views.stepper(PAPER_COINS).save("c.gif")).n_frames == 13


def test_static_plot_gif_has_one_frame_per_iteration_and_restores_the_plot():
    model = emlib.GaussianMixture(datasets.faithful()[:, 1], 2)
    canvas = views.picture(emlib.fit(model, ([0.5, 0.5], [50, 60], [9, 9]), tol=0, max_iter=4))
    original_pixels = np.array(Image.open(canvas.save("a.png")))
    assert Image.open(canvas.save("a.gif")).n_frames == 5
    assert (np.array(Image.open(canvas.save("a.png"))) == original_pixels).all()
    assert Image.open(views.histograms({"x": [1, 2]}, "").save("b.gif")).n_frames == 1


@pytest.mark.parametrize("lesson_number", lessons.ENGLISH_PATHS)
def test_every_lesson_explorer_saves_as_pdf(lesson_number):
    _, explorers, _ = lessons.run_lesson(lesson_number)
    for explorer in explorers:
        assert explorer.save("a.pdf").stat().st_size > 5000


def test_unsupported_suffix_raises_and_writes_nothing(temporary_cwd):
    with pytest.raises(ValueError, match=r"\.pdf, \.svg, \.png or \.gif"):
        emlib.explore(PAPER_COINS).save("slide.pptx")
    assert not list(temporary_cwd.iterdir())
