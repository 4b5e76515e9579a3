"""The explorer for amortised inference: gradient ascent on the ELBO with a logistic encoder."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ...api.two_coins import TwoCoins
from ...numerics import Array
from ...table import get_component_colour
from .. import panels
from ..canvas import Canvas
from ..explorer import Explorer, Scene
from ..runs import find_max_loglik
from ..sliders import slider
from ..status import format_named_values

ENCODER_COLOUR = get_component_colour(3)
GRADIENT_STEP_COUNT = 400
STEPS_PER_ITERATION = 10


def encoder(model: TwoCoins, step: Callable[..., Any], elbo: Callable[..., Any]) -> Explorer:
    """`step` and `elbo` take (u, v, a, b), where r = σ(u · heads + v). u and v start at 0."""
    max_tosses = int(model.tosses.max())
    heads_grid = np.linspace(0, max_tosses, 60)
    all_outcomes = TwoCoins(np.arange(max_tosses + 1), max_tosses)

    @lru_cache(1)  # playback redraws the same run
    def run_gradient_ascent(a: float, b: float) -> tuple[Array, Array]:
        """Return (u, v, a, b) and the ELBO at each plotted iteration."""
        path = [(0.0, 0.0, a, b)]
        for _ in range(GRADIENT_STEP_COUNT):
            path.append(step(*path[-1]))
        plotted_path = np.array(path[::STEPS_PER_ITERATION])
        return plotted_path, np.array([elbo(*parameters) for parameters in plotted_path])

    def create_scene() -> Scene:
        canvas = Canvas(
            "Left: the decoder's a and b, over the log-likelihood. Middle: the encoder's r, and "
            "what Bayes' rule gives for those coins. Right: F. "
            f"An iteration is {STEPS_PER_ITERATION} steps.",
            (1.5, 1.1, 1),
        )
        surface_ax, encoder_ax, elbo_ax = canvas.axes
        panels.plot_loglik_surface(canvas, surface_ax, model)
        encoder_ax.set(
            xlim=(-0.5, max_tosses + 0.5), ylim=(-0.05, 1.05), xlabel="heads", ylabel="r = P(A)"
        )
        panels.add_legend(
            encoder_ax, {"encoder": ENCODER_COLOUR, "Bayes": panels.END_STYLE | {"ms": 6}}
        )
        draw_elbos = panels.create_loglik_plot(canvas, elbo_ax, find_max_loglik(model))
        elbo_ax.set_ylabel("F")

        def draw_frame(a: float, b: float) -> str:
            path, elbos = run_gradient_ascent(a, b)
            t = canvas.select_iteration(len(path) - 1)
            u, v, a, b = path[t]
            panels.draw_path(canvas, surface_ax, (path[:, 2], path[:, 3]))
            encoder_r = (1 + np.tanh((u * heads_grid + v) / 2)) / 2  # σ, without overflow
            exact_r = all_outcomes.e_step((a, b))[:, 0]
            canvas.draw_line(encoder_ax, "encoder", heads_grid, encoder_r, ENCODER_COLOUR, 3)
            canvas.draw_dots(encoder_ax, "Bayes", all_outcomes.heads, exact_r)
            draw_elbos(elbos)
            values = {"u": u, "v": v, "a": a, "b": b, "F": elbos[t], "ℓ": model.loglik((a, b))}
            return f"After {STEPS_PER_ITERATION * t} steps: {format_named_values(values)}."

        return canvas, draw_frame

    sliders = {"a": slider("start a", 0.6, 0.1, 0.9), "b": slider("start b", 0.5, 0.1, 0.9)}
    presets = {
        "Paper's start": {"a": 0.6, "b": 0.5},
        "Mirror image": {"a": 0.5, "b": 0.6},
        "Far apart": {"a": 0.9, "b": 0.1},
    }
    return Explorer(create_scene, sliders, presets)
