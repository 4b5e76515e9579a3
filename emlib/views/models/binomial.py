"""Views of BinomialMixture."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...api.binomial import BinomialMixture
from ...table import get_component_colour
from .. import dispatch
from ..canvas import Canvas
from ..default_sliders import (
    StartSliders,
    compute_default_means,
    create_probability_specs,
    create_weight_specs,
    parse_start,
    replace_first_weight,
)
from ..explorers.mixture import create_mixture_explorer
from ..model_plots.histogram import create_heads_histogram
from ..status import Summary

MAX_COLUMN_LABELS = 10
TOTAL_LABEL_LENGTH = 30  # characters for all the column labels together

dispatch.create_explorer.register(BinomialMixture, create_mixture_explorer)


@dispatch.create_model_plot.register
def _create_model_plot(model: BinomialMixture, canvas: Canvas, ax: Axes) -> dispatch.DrawTheta:
    if len(model.columns) > 1:
        return _create_profile_plot(model, canvas, ax)
    return create_heads_histogram(model, canvas, ax, model.columns[0])


def _create_profile_plot(model: BinomialMixture, canvas: Canvas, ax: Axes) -> dispatch.DrawTheta:
    canvas.description += " Each line is one class: its probability of a yes in each column."
    column_count = len(model.columns)
    x = np.arange(column_count)
    ax.set(xlim=(-0.4, x[-1] + 0.4), ylim=(-0.05, 1.05), xlabel="column", ylabel="P(yes)")
    stride = math.ceil(column_count / MAX_COLUMN_LABELS)
    max_length = TOTAL_LABEL_LENGTH * stride // column_count
    labels = [canvas.format_label(column, max_length) for column in model.columns[::stride]]
    ax.set_xticks(x[::stride], labels)

    def draw_theta(theta: Any) -> None:
        for j, p in enumerate(theta.p):
            canvas.draw_line(ax, f"class {j + 1}", x, p, get_component_colour(j))
            canvas.draw_dots(ax, f"class {j + 1} dots", x, p, get_component_colour(j), 7)

    return draw_theta


@dispatch.create_default_sliders.register
def _create_default_sliders(model: BinomialMixture, start: object) -> StartSliders:
    """One slider for each component's mean p over the columns, and one for the first weight."""
    k = model.k
    p_shape = (k, *model.heads.shape[1:])
    default_p = np.broadcast_to(compute_default_means(0, 1, k), p_shape[::-1]).T
    theta = parse_start(model, start, (np.full(k, 1 / k), default_p))
    mean_p = theta.p.reshape(k, -1).mean(1)

    def build_start(*values: float) -> object:
        weights = replace_first_weight(theta.weights, *values[k:])
        if theta.p.ndim == 1:
            return weights, values[:k]
        shifts = values[:k] - mean_p
        return weights, (theta.p + shifts[:, None]).clip(0, 1)

    specs = create_probability_specs(mean_p) | create_weight_specs(theta.weights)
    return StartSliders(specs, build_start)


@dispatch.summarize_theta.register
def _summarize_theta(model: BinomialMixture, theta: Any) -> Summary:
    summary = {"weights": theta.weights.round(4)}
    if theta.p.ndim == 1:
        summary["p"] = theta.p
    return summary
