"""Views of CoinHMM and PoissonHMM. A state's level is its probability of heads, or its rate."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...api.hmm import HMM, CoinHMM, PoissonHMM
from ...numerics import Array
from ...table import get_component_colour
from .. import dispatch
from ..canvas import Canvas
from ..default_sliders import (
    SliderSpec,
    StartSliders,
    compute_default_means,
    create_probability_specs,
    create_rate_specs,
    parse_start,
)
from ..explorers.mixture import create_mixture_explorer
from ..model_plots.points import MAX_POINTS
from ..status import Summary
from ..style import GREY

DEFAULT_STAY_PROBABILITY = 0.9
# The band of state probabilities under the series, relative to the series' maximum.
BAND_BOTTOM = -0.52
BAND_CENTRE = -0.32
BAND_HEIGHT = 0.4

dispatch.create_explorer.register(CoinHMM, create_mixture_explorer)
dispatch.create_explorer.register(PoissonHMM, create_mixture_explorer)


@dispatch.create_model_plot.register
def _create_coin_plot(model: CoinHMM, canvas: Canvas, ax: Axes) -> dispatch.DrawTheta:
    return _create_series_plot(model, canvas, ax, is_binary=True)


@dispatch.create_model_plot.register
def _create_poisson_plot(model: PoissonHMM, canvas: Canvas, ax: Axes) -> dispatch.DrawTheta:
    return _create_series_plot(model, canvas, ax, is_binary=False)


@dispatch.create_default_sliders.register
def _create_coin_sliders(model: CoinHMM, start: object) -> StartSliders:
    return _create_sliders(model, start, 1, create_probability_specs)


@dispatch.create_default_sliders.register
def _create_poisson_sliders(model: PoissonHMM, start: object) -> StartSliders:
    max_rate = max(model.x.max(), 1)
    return _create_sliders(model, start, max_rate, partial(create_rate_specs, max_rate=max_rate))


@dispatch.summarize_theta.register
def _summarize_coin_theta(model: CoinHMM, theta: Any) -> Summary:
    return {"p": theta.p, "stay": theta.transitions.diagonal().round(4)}


@dispatch.summarize_theta.register
def _summarize_poisson_theta(model: PoissonHMM, theta: Any) -> Summary:
    return {"rates": theta.rates, "stay": theta.transitions.diagonal().round(4)}


def _create_series_plot(
    model: HMM, canvas: Canvas, ax: Axes, is_binary: bool
) -> dispatch.DrawTheta:
    """Plot the series, averaged in bins if it has more than MAX_POINTS observations."""
    canvas.description += (
        " Above: the series in grey, with the level of its likeliest state. "
        "Below: the probability of each state at each time, given all the data."
    )
    bin_size = math.ceil(model.n / MAX_POINTS)
    if bin_size > 1:
        canvas.description += (
            f" Each {bin_size:,} steps are averaged, and show every level in them."
        )
    bin_starts = np.arange(0, model.n, bin_size)
    bin_bounds = np.append(bin_starts, model.n)
    bin_sizes = np.diff(bin_bounds)
    bin_centres = bin_starts + (bin_sizes + 1) / 2
    bin_means = np.add.reduceat(model.x, bin_starts) / bin_sizes
    if is_binary and bin_size == 1:
        ax.plot(bin_centres, bin_means, color=GREY, ls="", marker="|")
    else:
        ax.plot(bin_centres, bin_means, color=GREY, lw=1.2)

    y_max = max(model.x.max(), 1)
    ax.set(xlim=(0, model.n + 1), ylim=(BAND_BOTTOM * y_max, 1.08 * y_max), xlabel="time")
    ticks = [tick for tick in ax.get_yticks() if 0 <= tick <= y_max]
    ax.set_yticks([BAND_CENTRE * y_max, *ticks], ["state", *(f"{tick:g}" for tick in ticks)])
    ax.set_ylabel(canvas.format_label(model.columns[0]))
    step_x = np.repeat(bin_bounds + 0.5, 2)[1:-1]  # the left and right edge of each bin
    outline_x = [step_x[0], *step_x, step_x[-1]]

    def draw_theta(theta: Any) -> None:
        _, _, levels = theta
        r = model.responsibilities(theta)
        most_probable_states = r.argmax(1)
        mean_r = np.add.reduceat(r, bin_starts) / bin_sizes[:, None]
        band_tops = y_max * (BAND_HEIGHT * mean_r.cumsum(1).repeat(2, axis=0) + BAND_BOTTOM)
        for j in reversed(range(model.k)):  # each area covers the lower part of the one before
            colour = get_component_colour(j)
            outline_y = [-y_max, *band_tops[:, j], -y_max]
            canvas.draw_area(ax, f"state {j + 1}", outline_x, outline_y, colour)
            is_in_bin = np.logical_or.reduceat(most_probable_states == j, bin_starts)
            level_y = np.where(is_in_bin, levels[j], np.nan).repeat(2)
            canvas.draw_line(ax, f"level {j + 1}", step_x, level_y, colour, lw=3)

    return draw_theta


def _create_sliders(
    model: HMM,
    start: object,
    max_level: float,
    create_level_specs: Callable[[Array], dict[str, SliderSpec]],
) -> StartSliders:
    """One slider for each level, and one for the probability of staying in a state."""
    k = model.k
    default_start = (
        np.full(k, 1 / k),
        _create_transitions(k, DEFAULT_STAY_PROBABILITY),
        compute_default_means(0, max_level, k),
    )
    initial, transitions, levels = parse_start(model, start, default_start)
    initial_stay = transitions.diagonal().mean()

    def build_start(*values: float) -> object:
        stay = values[k]
        if stay == initial_stay:
            return initial, transitions, values[:k]
        return initial, _create_transitions(k, stay), values[:k]

    specs = create_level_specs(levels) | {"stay": SliderSpec("start stay", initial_stay)}
    return StartSliders(specs, build_start)


def _create_transitions(k: int, stay_probability: float) -> Array:
    if k == 1:
        return np.ones((1, 1))
    return np.where(np.eye(k), stay_probability, (1 - stay_probability) / (k - 1))
