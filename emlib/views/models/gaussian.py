"""Views of GaussianMixture. A `history` is a run's path, as one θ with an axis of iterations."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...api.gaussian import GaussianMixture
from ...fitting.result import Fit
from ...numerics import get_variances
from ...table import get_component_colour
from .. import dispatch, panels
from ..canvas import Canvas
from ..default_sliders import (
    WIDTH_SLIDER,
    SliderSpec,
    StartSliders,
    compute_default_means,
    parse_start,
)
from ..explorers.mixture import create_mixture_explorer
from ..model_plots.ellipses import EllipsePlot, compute_ellipses
from ..model_plots.histogram import GRID_POINT_COUNT, Histogram
from ..model_plots.points import create_row_sampler, draw_points
from ..sliders import compute_default_step
from ..status import Summary
from ..style import BLACK

# How far a mean's slider and the density grid extend beyond the data, relative to their range.
SLIDER_PADDING_1D = 0.12
SLIDER_PADDING_2D = 0.35
GRID_PADDING = 0.15

# With one column, the means' paths are horizontal lines in rows above the histogram.
Y_LIMIT_FACTOR = 1.25  # leaves space for the rows
PATH_ROW_COUNT = 3
TOP_PATH_ROW = 0.95  # as a fraction of the panel's height
PATH_ROW_SPACING = 0.07

dispatch.create_explorer.register(GaussianMixture, create_mixture_explorer)


@dispatch.create_model_plot.register
def _create_model_plot(model: GaussianMixture, canvas: Canvas, ax: Axes) -> Callable[..., None]:
    """The returned function also takes an optional `history`, whose start it draws dashed."""
    if len(model.columns) > 1:
        return _create_scatter_plot(model, canvas, ax)
    return _create_density_plot(model, canvas, ax)


@dispatch.create_run_plot.register
def _create_run_plot(model: GaussianMixture, canvas: Canvas, ax: Axes) -> dispatch.RunPlot:
    """The data plot, with the start, the path of each mean and the position of any collapse."""
    draw_theta = _create_model_plot(model, canvas, ax)
    is_2d = len(model.columns) > 1
    canvas.description += " Rings and dashes are the start. "
    if is_2d:
        canvas.description += "Each mean leaves a trail."
    else:
        canvas.description += "The tracks above follow the means."
    for j in range(1, model.k + 1):
        canvas.add_drag_handle(ax, f"mean{j}x", f"mean{j}y" if is_2d else "")

    def draw_iteration(fit: Fit, t: int) -> str:
        draw_theta(fit.get_fields(t), fit.history)
        _draw_mean_paths(model, canvas, ax, fit.history)
        if fit.outlier_indices and t == fit.iterations:
            _draw_collapse(model, canvas, ax, fit)
            return " The heavy mark shows where."
        return ""

    return dispatch.RunPlot(draw_iteration, {"start": panels.START_STYLE})


@dispatch.create_default_sliders.register
def _create_default_sliders(model: GaussianMixture, start: object) -> StartSliders:
    """One slider for each mean in each plotted column, and one for the width."""
    schema = model.schema
    k = model.k
    x = model.x.reshape(len(model.x), -1)
    default_means = compute_default_means(x.min(0), x.max(0), k)
    default_covariances = np.array([x.var(0)[:, None] / 4 * schema.identity] * k)
    theta = parse_start(
        model, start, schema.build_theta(np.ones(k), default_means, default_covariances)
    )
    means = schema.get_means(theta)

    is_2d = x.shape[1] > 1
    axis_names = ["x", "y"] if is_2d else ["x"]
    relative_padding = SLIDER_PADDING_2D if is_2d else SLIDER_PADDING_1D
    specs = {}
    for j, mean in enumerate(means, start=1):
        for axis_name, value, column in zip(axis_names, mean, x.T):
            padding = relative_padding * np.ptp(column)
            specs[f"mean{j}{axis_name}"] = SliderSpec(
                label=f"mean {j}, {axis_name}" if is_2d else f"mean {j}",
                value=value,
                low=column.min() - padding,
                high=column.max() + padding,
                step=compute_default_step(np.ptp(column)),
            )
    specs["width"] = WIDTH_SLIDER

    def build_start(*values: float) -> object:
        *coordinates, width = values
        plotted_means = np.reshape(coordinates, (k, len(axis_names)))
        other_means = means[:, len(axis_names) :]
        return theta.weights, np.hstack([plotted_means, other_means]), theta.covariances * width**2

    return StartSliders(specs, build_start)


@dispatch.summarize_theta.register
def _summarize_theta(model: GaussianMixture, theta: Any) -> Summary:
    means = model.schema.get_means(theta)
    sd = np.sqrt(get_variances(model.schema.get_covariances(theta)))
    return {"weights": theta.weights.round(4), "means": means[:, :2], "sd": sd[:, :2]}


def _create_scatter_plot(model: GaussianMixture, canvas: Canvas, ax: Axes) -> Callable[..., None]:
    canvas.description += (
        " Points take their likeliest component's colour, and are grey where that is unsure."
    )
    ellipse_plot = EllipsePlot(canvas, ax, model.x, model.columns)
    sample_rows = create_row_sampler(canvas, model.x[:, :2], model.counts)

    def draw_theta(theta: Any, history: Any = None) -> None:
        r = model.responsibilities(theta)
        rows = sample_rows(r)
        draw_points(canvas, ax, model.x[rows, 0], model.x[rows, 1], r[rows], 5)
        included_points = []
        if history:
            start = model.schema.take(history, 0)
            start_ellipses = compute_ellipses(start[1], model.schema.get_covariances(start))
            included_points = [*start_ellipses, history.means[..., :2].reshape(-1, 2).T]
            for j, (x, y) in enumerate(start_ellipses):
                canvas.draw_line(ax, f"start {j + 1}", x, y, get_component_colour(j), 1.2, "--")
        ellipse_plot.draw_components(
            theta.means, model.schema.get_covariances(theta), included_points
        )

    return draw_theta


def _create_density_plot(model: GaussianMixture, canvas: Canvas, ax: Axes) -> Callable[..., None]:
    x = model.x.ravel()
    padding = GRID_PADDING * np.ptp(x)
    grid = np.linspace(x.min() - padding, x.max() + padding, GRID_POINT_COUNT)
    min_resolved_variance = (grid[1] - grid[0]) ** 2
    histogram = Histogram(model, canvas, ax, x, grid, model.columns[0], is_continuous=True)
    sample_rows = create_row_sampler(canvas, x[:, None], model.counts)

    @np.errstate(all="ignore")
    def draw_theta(theta: Any, history: Any = None) -> None:
        theta = model.schema.make_theta(map(np.asarray, theta))
        densities = histogram.compute_densities(theta)
        # A component that is narrower than the grid spacing is drawn as a vertical line.
        is_spike = np.zeros(model.k, bool)
        is_spike |= np.ravel(theta.covariances) < min_resolved_variance
        densities[is_spike] = 0
        min_y_max = 2 * histogram.max_bar_height if is_spike.any() else histogram.max_bar_height
        y_max = max(densities.sum(0).max(), min_y_max)
        histogram.draw_bars(y_max * Y_LIMIT_FACTOR if history else y_max)
        if history:
            start_densities = histogram.compute_densities(model.schema.take(history, 0))
            for j, density in enumerate(start_densities):
                colour = get_component_colour(j)
                canvas.draw_line(ax, f"start {j + 1}", grid, density, colour, 1.2, "--")
        histogram.draw_densities(densities)
        for j, is_component_spike in enumerate(is_spike):
            if is_component_spike:  # replaces the component's density curve
                mean = theta.means.flat[j]
                canvas.draw_line(ax, f"component {j + 1}", [mean, mean], [0, ax.get_ylim()[1]])
        r = model.responsibilities(theta)
        rows = sample_rows(r)
        draw_points(canvas, ax, x[rows], np.zeros(len(rows)), r[rows], 6)

    return draw_theta


def _draw_mean_paths(model: GaussianMixture, canvas: Canvas, ax: Axes, history: Any) -> None:
    is_2d = len(model.columns) > 1
    for j, path in enumerate(model.schema.get_means(history).swapaxes(0, 1)):
        if is_2d:
            y = path[:, 1]
        else:
            row_position = TOP_PATH_ROW - PATH_ROW_SPACING * (j % PATH_ROW_COUNT)
            y = np.full(len(path), row_position * ax.get_ylim()[1])
        colour = get_component_colour(j)
        panels.draw_path(canvas, ax, (path[:, 0], y), f"path {j + 1}", colour, outlined=is_2d)


def _draw_collapse(model: GaussianMixture, canvas: Canvas, ax: Axes, fit: Fit) -> None:
    """Mark the rows onto which the next step would collapse a component."""
    x = model.x[fit.outlier_indices]
    if len(model.columns) > 1:
        canvas.draw_dots(ax, "collapse", x[:, 0], x[:, 1], BLACK, 9)
        return
    j = int(fit.responsibilities()[fit.outlier_indices[0]].argmax())
    value = x.flat[0]
    colour = get_component_colour(j)
    canvas.draw_line(ax, f"spike {j + 1}", [value, value], [0, ax.get_ylim()[1]], colour, lw=4)
