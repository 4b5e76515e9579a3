"""Views of MissingNormal."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...api.missing import MissingNormal
from ...numerics import Array
from ...table import get_component_colour
from .. import dispatch
from ..canvas import Canvas
from ..default_sliders import WIDTH_SLIDER, SliderSpec, StartSliders, parse_start
from ..explorer import Explorer
from ..explorers.general import create_general_explorer
from ..explorers.mixture import create_mixture_explorer
from ..model_plots.ellipses import EllipsePlot
from ..model_plots.points import create_row_sampler
from ..status import Summary
from ..style import GREY

RUG_OFFSET = 0.025  # from an axis to the incomplete rows, as a fraction of the panel


@dispatch.create_explorer.register
def _create_explorer(
    model: MissingNormal, start: object, presets: Mapping[str, object]
) -> Explorer:
    if len(model.columns) > 1:
        return create_mixture_explorer(model, start, presets)
    return create_general_explorer(model, start, presets)


@dispatch.create_model_plot.register
def _create_model_plot(model: MissingNormal, canvas: Canvas, ax: Axes) -> dispatch.DrawTheta:
    if len(model.columns) == 1:
        raise TypeError(
            "There is no picture for fit.model, since a MissingNormal needs 2 or more columns for "
            "one, and it has 1. Use emlib.explore(fit) instead."
        )
    canvas.description += (
        " Grey dots are rows with both values; orange dots on the axes are rows with one."
    )
    ellipse_plot = EllipsePlot(canvas, ax, model.x, model.columns)
    row_count = len(model.x)
    sample_rows = create_row_sampler(canvas, model.x[:, :2], np.ones(row_count))
    x, y = model.x[sample_rows(np.ones((row_count, 1))), :2].T
    is_complete = ~np.isnan(x + y)
    is_incomplete = np.isnan(x) != np.isnan(y)

    def draw_theta(theta: Any) -> None:
        ellipse_plot.draw_components(theta.mean[None], theta.covariance[None])
        canvas.draw_dots(ax, "complete rows", x[is_complete], y[is_complete], GREY, 5)
        rug_x = np.nan_to_num(x[is_incomplete], nan=_compute_rug_position(*ax.get_xlim()))
        rug_y = np.nan_to_num(y[is_incomplete], nan=_compute_rug_position(*ax.get_ylim()))
        canvas.draw_dots(ax, "incomplete rows", rug_x, rug_y, get_component_colour(1), 6)

    return draw_theta


@dispatch.create_default_sliders.register
def _create_default_sliders(model: MissingNormal, start: object) -> StartSliders:
    """One slider for the correlation of the first two columns, and one for the width."""
    theta = parse_start(model, start, model.get_default_start())
    initial_correlation = _compute_correlation(theta.covariance)
    sd = np.sqrt(theta.covariance.diagonal())

    def build_start(correlation: float, width: float) -> object:
        covariance = theta.covariance
        if correlation != initial_correlation:
            correlations = np.eye(len(model.columns))
            correlations[0, 1] = correlation
            correlations[1, 0] = correlation
            covariance = correlations * np.outer(sd, sd)
        return theta.mean, covariance * width**2

    specs = {
        "correlation": SliderSpec("start correlation", initial_correlation, -0.95, 0.95),
        "width": WIDTH_SLIDER,
    }
    return StartSliders(specs, build_start)


@dispatch.summarize_theta.register
def _summarize_theta(model: MissingNormal, theta: Any) -> Summary:
    return {
        "variances": theta.covariance.diagonal()[:2],
        "correlation": _compute_correlation(theta.covariance),
    }


def _compute_rug_position(low: float, high: float) -> float:
    return low + RUG_OFFSET * (high - low)


def _compute_correlation(covariance: Array) -> float:
    """Return the correlation of the first two columns."""
    return covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])
