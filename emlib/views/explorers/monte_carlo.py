"""The explorer that compares EM with Monte Carlo EM, in the linkage example."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...api.linkage import Linkage
from ...numerics import Array
from ...table import get_component_colour
from .. import panels
from ..canvas import Canvas
from ..explorer import Explorer, Scene
from ..runs import run_fixed_steps, run_live_fit
from ..sliders import slider
from ..style import BLACK

COLOURS = {"EM": BLACK, "Monte Carlo EM": get_component_colour(3)}
STEP_COUNT = 20
MIN_PLOTTED_GAP = 1e-8


def noisy(model: Linkage, step: Callable[..., Any]) -> Explorer:
    """Plot EM and the stochastic update t = step(t, draws, rng) from the same start."""

    def run_monte_carlo(start: float, draw_count: int, seed: int) -> Array:
        rng = np.random.default_rng(seed)
        path = [start]
        for _ in range(STEP_COUNT):
            path.append(step(path[-1], draw_count, rng))
        return np.array(path)

    def create_scene() -> Scene:
        canvas = Canvas(
            "Twenty steps from the same start. Left: t. Right: how far ℓ is below its maximum, "
            "on a log scale, so that a fall in ℓ shows as a rise.",
            (1.3, 1),
        )
        estimate_ax, gap_ax = canvas.axes
        max_loglik = run_live_fit(model, 0.5).loglik
        draw_estimates = panels.create_iteration_plot(
            canvas, estimate_ax, "t", COLOURS, y_limits=(0.45, 0.75)
        )
        draw_log_gaps = panels.create_iteration_plot(
            canvas, gap_ax, "ℓ still to gain", COLOURS, y_limits=(-8, 1), mark_prefix="gap "
        )
        gap_ax.set_yticks([0, -4, -8], ["1", "10⁻⁴", "10⁻⁸"])
        canvas.add_drag_handle(estimate_ax, y_slider="t")

        def compute_log_gaps(logliks: Array) -> Array:
            return np.log10((max_loglik - logliks).clip(MIN_PLOTTED_GAP))

        def draw_frame(t: float, draws: float, seed: float) -> str:
            em_fit = run_fixed_steps(model, t, STEP_COUNT)
            path = run_monte_carlo(t, round(draws), round(seed))
            logliks = model.loglik((path,))
            draw_estimates([em_fit.history.t, path])
            draw_log_gaps([compute_log_gaps(em_fit.logliks), compute_log_gaps(logliks)])
            canvas.draw_ring(estimate_ax, "start", [0], [t])
            iteration = canvas.select_iteration(STEP_COUNT)
            decrease_count = np.count_nonzero(np.diff(logliks[: iteration + 1]) < 0)
            return (
                f"Iteration {iteration}, EM: t = <b>{em_fit.history.t[iteration]:.4f}</b>.<br>"
                f"Monte Carlo EM: t = <b>{path[iteration]:.4f}</b>; "
                f"ℓ has fallen in <b>{decrease_count}</b> of those steps."
            )

        return canvas, draw_frame

    controls = {
        "t": slider("start t", 0.5, 0.45, 0.75, 0.01),
        "draws": slider("draws", 1, 1, 1000, 1),
        "seed": slider("seed", 0, 0, 20, 1),
    }
    presets = {"1 draw": {"draws": 1}, "10 draws": {"draws": 10}, "1,000 draws": {"draws": 1000}}
    return Explorer(create_scene, controls, presets)
