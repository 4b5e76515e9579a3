"""Views of PoissonMixture."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...api.poisson import PoissonMixture
from .. import dispatch
from ..canvas import Canvas
from ..default_sliders import (
    StartSliders,
    compute_default_means,
    create_rate_specs,
    create_weight_specs,
    parse_start,
    replace_first_weight,
)
from ..explorers.mixture import create_mixture_explorer
from ..model_plots.histogram import Histogram, create_integer_grid
from ..status import Summary

dispatch.create_explorer.register(PoissonMixture, create_mixture_explorer)


@dispatch.create_model_plot.register
def _create_model_plot(model: PoissonMixture, canvas: Canvas, ax: Axes) -> dispatch.DrawTheta:
    x = model.x
    grid = create_integer_grid(max(0, x.min() - 0.2 * np.ptp(x) - 1), x.max() + 1)
    return Histogram(model, canvas, ax, x, grid, model.columns[0]).draw_theta


@dispatch.create_default_sliders.register
def _create_default_sliders(model: PoissonMixture, start: object) -> StartSliders:
    """One slider for each rate, and one for the first weight."""
    k = model.k
    max_rate = max(model.x.max(), 1)
    theta = parse_start(model, start, (np.full(k, 1 / k), compute_default_means(0, max_rate, k)))

    def build_start(*values: float) -> object:
        return replace_first_weight(theta.weights, *values[k:]), values[:k]

    specs = create_rate_specs(theta.rates, max_rate) | create_weight_specs(theta.weights)
    return StartSliders(specs, build_start)


@dispatch.summarize_theta.register
def _summarize_theta(model: PoissonMixture, theta: Any) -> Summary:
    return {"weights": theta.weights.round(4), "rates": theta.rates}
