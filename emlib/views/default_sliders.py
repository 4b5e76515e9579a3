"""Building blocks for the few sliders that parameterise a whole start."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..api.interface import ModelInterface
from ..numerics import Array

MIN_WEIGHT = 1e-300  # added so that weights which are all 0 can be normalised


class SliderSpec(NamedTuple):
    """The arguments of `slider`."""

    label: str
    value: float
    low: float = 0
    high: float = 1
    step: float = 0


class StartSliders(NamedTuple):
    """Sliders by name, and a function from their values, in order, to a start.

    For the sliders' initial values, `build_start` returns exactly the start they were made from.
    """

    specs: dict[str, SliderSpec]
    build_start: Callable[..., object]


WIDTH_SLIDER = SliderSpec("width ×", 1, 0.05, 3, 0.05)  # scales the standard deviations


def parse_start(model: ModelInterface, start: object, default: object) -> Any:
    """Return `start` as a validated θ, or `default` if `start` is None."""
    return model.validate_theta(default if start is None else start)


def compute_default_means(low: Array | float, high: Array | float, k: int) -> Array:
    """Return k values between `low` and `high`, off centre to avoid a symmetric fixed point."""
    return np.linspace(low + 0.27 * (high - low), low + 0.64 * (high - low), k)


def create_probability_specs(probabilities: Array) -> dict[str, SliderSpec]:
    return {f"p{j}": SliderSpec(f"start p {j}", p) for j, p in enumerate(probabilities, start=1)}


def create_rate_specs(rates: Array, max_rate: float) -> dict[str, SliderSpec]:
    return {
        f"rate{j}": SliderSpec(f"start rate {j}", rate, 0, max_rate)
        for j, rate in enumerate(rates, start=1)
    }


def create_weight_specs(weights: Array) -> dict[str, SliderSpec]:
    """Return a slider for the first weight, or none if there is only one component."""
    if len(weights) == 1:
        return {}
    return {"weight": SliderSpec("start weight 1", weights[0])}


def replace_first_weight(weights: Array, first_weight: float = 1) -> list[float]:
    """Return `weights` with `first_weight` first, and the others rescaled to a total of 1."""
    others = weights[1:] + MIN_WEIGHT
    return [first_weight, *((1 - first_weight) * others / others.sum())]
