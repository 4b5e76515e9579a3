"""The explorer for EM's lower bound on the log-likelihood, in the linkage example."""

import numpy as np

from ...api.linkage import Linkage
from ...i18n import mark_for_translation, translate_message
from ...table import get_component_colour
from .. import panels
from ..canvas import Canvas
from ..explorer import Explorer, Scene
from ..runs import run_fixed_steps
from ..sliders import slider
from ..status import format_convergence_note
from ..style import BLACK, GREY
from .half_steps import HALF_STEP_ACTIONS, create_half_step_counter, list_half_step_frames

GRID = np.linspace(0.01, 0.99, 197)
BOUND_COLOUR = get_component_colour(0)
KL_COLOUR = get_component_colour(1)
MIN_ZOOM_PADDING = 0.004
ZOOM_POINT_COUNT = 80


def bound(model: Linkage) -> Explorer:
    """Show that an E-step makes the bound tight, and that an M-step maximises it."""
    grid_logliks = model.loglik((GRID,))

    def create_scene() -> Scene:
        canvas = Canvas(
            translate_message(
                "The log-likelihood of t, and the lower bound from the latest E-step. The gap "
                "between them at the current t is the KL divergence. The right panel zooms in on "
                "this step."
            ),
            (1.6, 1),
        )
        main_ax, zoom_ax = canvas.axes
        main_ax.plot(GRID, grid_logliks, color=BLACK)
        min_loglik = model.loglik((np.array([0.05, 0.95]),)).min()
        main_ax.set(xlim=(0, 1), ylim=(1.08 * min_loglik, grid_logliks.max() - 0.08 * min_loglik))
        for ax in canvas.axes:
            ax.set(xlabel="t", ylabel=translate_message("log-likelihood"))
        main_legend: panels.LegendEntries = {
            translate_message("log-likelihood"): BLACK,
            translate_message("bound"): BOUND_COLOUR,
            "KL": KL_COLOUR,
            translate_message("start"): panels.DASHED_STYLE,
        }
        zoom_legend = {
            translate_message("before M-step"): panels.START_STYLE,
            translate_message("now"): panels.END_STYLE,
        }
        panels.add_legend(main_ax, main_legend)
        panels.add_legend(zoom_ax, zoom_legend)
        canvas.add_drag_handle(main_ax, "t")
        canvas.add_dynamic_axes(zoom_ax.xaxis, zoom_ax.yaxis)

        def draw_frame(t: float, half: int) -> str:
            step_number = max(half - 1, 0) // 2 + 1
            old_t, new_t = run_fixed_steps(model, t, step_number).history.t[-2:]
            is_after_m_step = half > 0 and half % 2 == 0
            current_t = new_t if is_after_m_step else old_t

            padding = max(0.4 * abs(new_t - old_t), MIN_ZOOM_PADDING)
            low = max(min(old_t, new_t) - padding, 0.01)
            high = min(max(old_t, new_t) + padding, 0.99)
            canvas.set_limits(zoom_ax.xaxis, low, high)
            left, right = zoom_ax.get_xlim()
            zoom_grid = np.linspace(max(left, 0.001), min(right, 0.999), ZOOM_POINT_COUNT)

            # Evaluate the zoom grid and the two marked points in one call.
            points = np.concatenate([zoom_grid, [old_t, current_t]])
            logliks = model.loglik((points,))
            kls = model.compute_kl_divergence(points, old_t)
            zoom_logliks = logliks[:-2]
            old_loglik, loglik = logliks[-2:]
            kl = kls[-1]

            y_max = zoom_logliks.max()
            y_min = min(old_loglik, y_max - MIN_ZOOM_PADDING) - 0.25 * (y_max - old_loglik)
            canvas.set_limits(zoom_ax.yaxis, y_min, y_max)
            canvas.draw_line(zoom_ax, "zoom loglik", zoom_grid, zoom_logliks)
            canvas.draw_line(main_ax, "start", [t, t], main_ax.get_ylim(), GREY, lw=1.4, ls="--")
            if half > 0:
                grid_bound = grid_logliks - model.compute_kl_divergence(GRID, old_t)
                zoom_bound = zoom_logliks - kls[:-2]
                canvas.draw_line(main_ax, "bound", GRID, grid_bound, BOUND_COLOUR)
                canvas.draw_line(zoom_ax, "zoom bound", zoom_grid, zoom_bound, BOUND_COLOUR)
            for ax, name in ((main_ax, "main"), (zoom_ax, "zoom")):
                canvas.draw_line(
                    ax, f"{name} KL", [current_t, current_t], [loglik - kl, loglik], KL_COLOUR, lw=5
                )
                canvas.draw_ring(ax, f"{name} old t", [old_t], [old_loglik])
                canvas.draw_dots(ax, f"{name} current t", [current_t], [loglik], BLACK, 9)

            if half == 0:
                return translate_message(
                    "<b>Start:</b> t = {t:.2f}; log-likelihood {height:.4f}. Press <b>E-step</b>.",
                    t=t,
                    height=loglik,
                )
            status = _format_step(step_number, is_after_m_step, current_t, loglik, kl)
            return status + format_convergence_note(model, current_t, decimals=9)

        return canvas, draw_frame

    controls = {
        "t": slider(translate_message("start t"), 0.1, 0.05, 0.95),
        "half": create_half_step_counter(1),
    }
    presets = {
        mark_for_translation("Published start"): {"t": 0.5, "half": 1},
        mark_for_translation("From above"): {"t": 0.95, "half": 1},
    }
    return Explorer(create_scene, controls, presets, HALF_STEP_ACTIONS, list_half_step_frames)


def _format_step(step_number: int, is_m_step: bool, t: float, loglik: float, kl: float) -> str:
    if is_m_step:
        step = translate_message(
            "<b>M-step {n}:</b> the bound's top is at t = <b>{t:.9f}</b>.", n=step_number, t=t
        )
    else:
        step = translate_message(
            "<b>E-step {n}:</b> the bound touches at t = <b>{t:.9f}</b>.", n=step_number, t=t
        )
    decomposition = translate_message(
        "log-likelihood <b>{height:.4f}</b> = bound <b>{bound:.4f}</b> + KL <b>{kl:z.4f}</b>",
        height=loglik,
        bound=loglik - kl,
        kl=kl,
    )
    return f"{step}<br>{decomposition}"
