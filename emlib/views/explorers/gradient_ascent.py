"""The explorer that compares EM with gradient ascent, in the linkage example."""

from collections.abc import Callable

import numpy as np

from ...api.linkage import Linkage
from ...fitting.fit import fit
from ...i18n import mark_for_translation, translate_message
from ...numerics import Array
from .. import panels
from ..canvas import Canvas
from ..explorer import Explorer, Scene
from ..runs import run_fixed_steps
from ..sliders import slider

PLOTTED_STEP_COUNT = 10
MAX_GRADIENT_STEPS = 200


def gradient_ascent(model: Linkage, slope: Callable[[float], float]) -> Explorer:
    """Plot ten steps of EM, and ten of t ← t + step size × slope(t)."""
    colours = panels.assign_component_colours(["EM", translate_message("gradient ascent")])
    best_t = float(fit(model).theta.t)

    def create_scene() -> Scene:
        canvas = Canvas(
            translate_message(
                "Ten steps of EM and of gradient ascent from the same start: the value of t (left) "
                "and its log-likelihood (right). The dashed line is the maximum."
            ),
            (1.4, 1),
        )
        estimate_ax, loglik_ax = canvas.axes
        estimate_ax.axhline(best_t, **panels.DASHED_STYLE)
        canvas.add_drag_handle(estimate_ax, y_slider="t")
        draw_estimates = panels.create_iteration_plot(
            canvas, estimate_ax, "t", colours, y_limits=(0, 1)
        )
        draw_logliks = panels.create_iteration_plot(
            canvas,
            loglik_ax,
            translate_message("log-likelihood"),
            colours,
            mark_prefix="loglik of ",
        )

        def draw_frame(t: float, size: float) -> str:
            em_fit = run_fixed_steps(model, t, PLOTTED_STEP_COUNT)
            gradient_path = _run_gradient_ascent(slope, t, size)
            plotted_path = np.array(gradient_path[: PLOTTED_STEP_COUNT + 1])
            valid_path = plotted_path[(plotted_path > 0) & (plotted_path < 1)]
            draw_estimates([em_fit.history.t, plotted_path])
            canvas.draw_ring(estimate_ax, "start", [0], [t])
            draw_logliks([em_fit.logliks, model.loglik((valid_path,))])
            iteration = canvas.select_iteration(PLOTTED_STEP_COUNT)
            if iteration < PLOTTED_STEP_COUNT:
                return translate_message(
                    "Iteration {t}, EM: {em}.<br>Gradient ascent: {other}.",
                    t=iteration,
                    em=_format_estimate(em_fit.history.t, iteration),
                    other=_format_estimate(gradient_path, iteration),
                )
            return translate_message(
                "<b>EM</b> {em}.<br><b>Gradient ascent</b> {other}.",
                em=_format_outcome(em_fit.history.t, best_t),
                other=_format_outcome(gradient_path, best_t),
            )

        return canvas, draw_frame

    controls = {
        "t": slider(translate_message("start t"), 0.4, 0.05, 0.95),
        "size": slider(translate_message("step size"), 0.001, 0.0001, 0.008, 0.0001),
    }
    presets = {
        mark_for_translation("Timid"): {"size": 0.0002},
        mark_for_translation("Well tuned"): {"size": 0.0025},
        mark_for_translation("Too bold"): {"size": 0.0056},
    }
    return Explorer(create_scene, controls, presets)


def _run_gradient_ascent(
    slope: Callable[[float], float], start: float, step_size: float
) -> list[float]:
    """Return the path, which ends early at the first value outside (0, 1)."""
    path = [start]
    while len(path) <= MAX_GRADIENT_STEPS and 0 < path[-1] < 1:
        path.append(path[-1] + step_size * slope(path[-1]))
    return path


def _format_estimate(path: Array | list[float], iteration: int) -> str:
    if iteration >= len(path):
        return translate_message("it has left the plot")
    return f"t = <b>{path[iteration]:.6f}</b>"


def _format_outcome(path: Array | list[float], best_t: float) -> str:
    is_converged = np.abs(np.subtract(path, best_t)) < 1e-6
    if is_converged.any():
        return translate_message(
            "is within 10⁻⁶ of the maximum after <b>{n}</b> steps", n=is_converged.argmax()
        )
    step_count = len(path) - 1
    final_t = path[-1]
    if 0 < final_t < 1:
        return translate_message(
            "is still {gap:.1g} from the maximum after {n} steps",
            gap=abs(final_t - best_t),
            n=step_count,
        )
    return translate_message(
        "leaves the plot at step {n}: t = {t:.2f} is not a probability", n=step_count, t=final_t
    )
