"""The explorer that compares plain EM with SQUAREM, on a mixture of two Poissons."""

import numpy as np

from ...api.poisson import PoissonMixture
from ...fitting.fit import fit
from ...fitting.result import Fit
from ...inference import rate
from ...numerics import Array
from ...table import get_component_colour
from .. import panels
from ..canvas import Canvas
from ..explorer import ControlValues, Explorer, Scene, Status, TruncatedStatus
from ..runs import run_live_fit
from ..sliders import slider
from ..style import BLACK

COLOURS = {"plain EM": BLACK, "SQUAREM": get_component_colour(2)}
MIN_PLOTTED_DISTANCE = 1e-9


def race(model: PoissonMixture) -> Explorer:
    """Plot plain EM and SQUAREM from the same start, with the same step limit."""
    best_fit = fit(model)
    best_theta = np.array(best_fit.theta)
    best_smaller_weight = min(best_fit.theta.weights)
    steps_per_digit = np.log(0.1) / np.log(rate(best_fit))
    plain_rate_note = f" Near the end, each digit takes {steps_per_digit:.0f}."

    def compute_distances(run: Fit) -> Array:
        """Return each iteration's distance from the maximum, in either order of the components."""
        path = np.stack(run.history, axis=1)
        distances = np.abs(path - best_theta).max((1, 2))
        swapped_distances = np.abs(path - best_theta[:, ::-1]).max((1, 2))
        return np.minimum(distances, swapped_distances).clip(MIN_PLOTTED_DISTANCE)

    def create_scene() -> Scene:
        canvas = Canvas(
            "Left: each run's smaller weight, and its value at the maximum (dashed). Right: each "
            "run's distance from the maximum, the largest error in any entry of θ, on a log scale.",
            (1.4, 1),
        )
        weight_ax, distance_ax = canvas.axes
        draw_weights = panels.create_iteration_plot(
            canvas,
            weight_ax,
            "smaller weight",
            COLOURS,
            included_values=[best_smaller_weight],
            mark_prefix="weight by ",
        )
        draw_log_distances = panels.create_iteration_plot(
            canvas, distance_ax, "distance", COLOURS, y_limits=(-9, 1)
        )
        distance_ax.set_yticks([0, -3, -6, -9], ["1", "10⁻³", "10⁻⁶", "10⁻⁹"])
        canvas.add_drag_handle(weight_ax, y_slider="weight")
        for ax in canvas.axes:
            ax.set_xlabel("EM steps")

        def format_progress(run: Fit, distances: Array, unconverged_note: str = "") -> str:
            t = canvas.select_iteration(run.iterations)
            if t < run.iterations:
                return f"{distances[t]:.1g} away at step {t:,}."
            if run.converged:
                return run.message
            return f"Still moving after {t:,} steps, {distances[t]:.1g} away.{unconverged_note}"

        def draw_frame(
            weight: float, rate1: float, rate2: float, run_to_end: bool = False
        ) -> Status:
            weights = [weight, 1 - weight]
            start = weights, [rate1, rate2]
            plain_fit = run_live_fit(model, start, run_to_end)
            squarem_fit = run_live_fit(model, start, run_to_end, accelerate=True)
            plain_distances = compute_distances(plain_fit)
            squarem_distances = compute_distances(squarem_fit)
            draw_weights([plain_fit.history.weights.min(1), squarem_fit.history.weights.min(1)])
            canvas.draw_ring(weight_ax, "start", [0], [min(weights)])
            panels.draw_reference_line(canvas, weight_ax, "limit", best_smaller_weight)
            draw_log_distances([np.log10(plain_distances), np.log10(squarem_distances)])
            plain_progress = format_progress(plain_fit, plain_distances, plain_rate_note)
            squarem_progress = format_progress(squarem_fit, squarem_distances)
            status = f"<b>Plain EM:</b> {plain_progress}<br><b>SQUAREM:</b> {squarem_progress}"
            if plain_fit.converged and squarem_fit.converged:
                return status
            return TruncatedStatus(status)

        return canvas, draw_frame

    sliders = {
        "weight": slider("start weight 1", 0.3, 0.05, 0.95),
        "rate1": slider("start λ₁", 1, 0.1, 5, 0.1),
        "rate2": slider("start λ₂", 2.5, 0.1, 5, 0.1),
    }
    presets: dict[str, ControlValues] = {
        "Far away": {"weight": 0.8, "rate1": 0.2, "rate2": 5},
        "Nearly equal": {"rate1": 2, "rate2": 2.1},
    }
    return Explorer(create_scene, sliders, presets)
