"""Static plots, labels and the SVG of a frame."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import emlib
from emlib import datasets, views
from emlib.views import fonts
from emlib.views.canvas import Canvas
from emlib.views.svg_renderer import SvgRenderer
from tests.support.assertions import assert_close, fit_fixed_steps
from tests.support.explorers import create_transitions


def test_picture_draws_each_fit_in_its_own_panel():
    _, counts = datasets.earthquakes()
    fits = [emlib.fit(emlib.PoissonMixture(counts, k)) for k in (1, 2)]
    canvas = views.picture(*fits)
    left_x, left_y = canvas.points_by_mark["sum"].T
    right_x, right_y = canvas.points_by_mark["sum in panel 2"].T
    weights, rates = fits[1].theta
    assert_close(left_y, stats.poisson.pmf(left_x, counts.mean()))
    assert_close(right_y, stats.poisson.pmf(right_x[:, None], rates) @ weights)
    assert left_y.max() < canvas.axes[0].get_ylim()[1] < 2 * left_y.max()


def test_histograms_draws_one_panel_for_each_dataframe_column():
    table = pd.DataFrame(datasets.faithful(), columns=["eruption", "wait"])
    canvas = views.histograms(table, "A test.")
    assert [ax.get_xlabel() for ax in canvas.axes] == ["eruption", "wait"]


def test_svg_line_uses_axes_coordinates_and_breaks_at_non_finite_points():
    canvas = Canvas("A test.")
    (ax,) = canvas.axes
    ax.set(xlim=(0, 10), ylim=(-1, 1))
    canvas.draw_line(ax, "line", [0, 5, 6, 7, 8, 10, np.nan], [1, 0, np.nan, -np.inf, 0, -1, 0])
    width, height = ax.bbox.size
    expected_path = (
        f"M0.0 -0.0L{width / 2:.1f} {height / 2:.1f}"
        f"M{0.8 * width:.1f} {height / 2:.1f}L{width:.1f} {height:.1f}"
    )
    _, marks_layer = SvgRenderer(canvas).render_frame()[0]
    assert f'd="{expected_path}"' in marks_layer


@pytest.mark.filterwarnings("error")  # matplotlib warns of a missing glyph
@pytest.mark.parametrize("columns", [["喷发时间", "等待"], [r"$\cost$ in $", "<b>a</b> < 5"]])
@pytest.mark.parametrize("font_families", [fonts.get_font_families(), ["DejaVu Sans"]])
def test_column_names_are_shown_literally(columns, font_families, monkeypatch, tmp_path):
    monkeypatch.setattr(fonts, "_find_font_families", lambda _: font_families)
    fit = emlib.fit(emlib.GaussianMixture(pd.DataFrame(datasets.faithful(), columns=columns), 2))
    assert all(column in repr(fit) for column in columns)
    explorer = emlib.explore(fit.model)
    for canvas in (views.picture(fit), explorer.canvas):
        canvas.save(tmp_path / "a.png")
        text = canvas.axes[0].get_xlabel() + canvas.axes[0].get_ylabel() + canvas.caption
        assert all(column in text for column in columns)
    widget = explorer.plot_widget
    assert "<b>a" not in fit._repr_html_() + str(widget.frame) + widget.scene["svg"]


@pytest.mark.parametrize(("column_count", "narrow_variance"), [(1, 1e-8), (2, 1e-4)])
def test_sampled_picture_reports_sampling_and_shows_every_component(column_count, narrow_variance):
    rng = np.random.default_rng(0)
    large_cluster = rng.normal(size=(50_000, column_count))
    narrow_cluster = rng.normal(1, 0.1 * narrow_variance**0.5, (9, column_count))
    distant_cluster = rng.normal(30, 1, (5, column_count))
    x = np.vstack([large_cluster, narrow_cluster, distant_cluster])
    means = [[mean] * column_count for mean in (0, 1, 30)]
    start = [0.9996, 2e-4, 2e-4], means, [1, narrow_variance, 1]
    canvas = views.picture(fit_fixed_steps(emlib.GaussianMixture(x, 3, "spherical"), start, 0))
    shades = [int(name.split()[1]) for name in canvas.points_by_mark if name.startswith("shade")]
    assert {shade // 4 for shade in shades} == {0, 1, 2}
    assert "sample of the 50,014 rows" in canvas.caption


def test_binned_series_shows_a_state_that_lasts_one_step():
    x = np.r_[np.full(5000, 2), 90, np.full(999, 2)]
    start = [0.5, 0.5], create_transitions(0.9), [2, 90]
    canvas = views.picture(fit_fixed_steps(emlib.PoissonHMM(x, 2), start, 0))
    times, levels = canvas.points_by_mark["level 2"].T
    assert_close(times[levels == 90], [5000.5, 5010.5])
