"""The explorer for EM as coordinate ascent on the ELBO, F(ρ, t)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...numerics import Array
from ...table import get_component_colour
from .. import panels
from ..canvas import Canvas
from ..explorer import ControlValues, Explorer, Scene
from ..sliders import Slider, slider
from ..status import format_named_values
from ..style import BLACK, GREY

E_STEP_COLOUR = get_component_colour(0)
M_STEP_COLOUR = get_component_colour(1)
STEP_COUNT = 12


def ascent(
    elbo: Callable[..., Any],
    e_step: Callable[..., Any],
    m_step: Callable[..., Any],
    presets: dict[str, ControlValues],
    **extra_sliders: Slider,
) -> Explorer:
    """Alternate ρ = e_step(t) and t = m_step(ρ, t, ...) over the surface `elbo(ρ, t)`.

    The values of `extra_sliders` are keyword arguments of `m_step`.
    """

    def run_half_steps(rho: float, t: float, **options: float) -> Array:
        path = [(rho, t)]
        for _ in range(STEP_COUNT):
            rho = e_step(t)
            path.append((rho, t))
            t = m_step(rho, t, **options)
            path.append((rho, t))
        return np.transpose(path)

    def create_scene() -> Scene:
        canvas = Canvas(
            "Left: F, higher where it is darker. The dotted lines are the best ρ for each t, and "
            "the best t for each ρ. Right: F after each step, and ℓ at the same t.",
            (1.4, 1),
        )
        surface_ax, elbo_ax = canvas.axes
        rho_grid = np.linspace(0.005, 0.605, 121)
        t_grid = np.linspace(0.03, 0.97, 471)
        surface = elbo(rho_grid, t_grid[:, None])
        panels.plot_contours(surface_ax, np.meshgrid(rho_grid, t_grid[::4]), surface[::4])
        surface_ax.plot(e_step(t_grid), t_grid, color=E_STEP_COLOUR, ls=":", lw=1.6)
        surface_ax.plot(rho_grid, t_grid[surface.argmax(0)], color=M_STEP_COLOUR, ls=":", lw=1.6)
        surface_ax.set(xlim=(-0.02, 0.63), ylim=(0, 1), xlabel="ρ, which sets r", ylabel="t")
        panels.add_legend(
            surface_ax,
            {"start": panels.START_STYLE, "E-step": E_STEP_COLOUR, "M-step": M_STEP_COLOUR},
        )
        canvas.add_drag_handle(surface_ax, "rho", "t")
        elbo_ax.set(xlabel="iteration", ylabel="F")
        canvas.add_dynamic_axes(elbo_ax.xaxis, elbo_ax.yaxis)
        panels.add_legend(elbo_ax, {"F": panels.END_STYLE | {"ms": 6}, "ℓ": panels.DASHED_STYLE})

        def draw_frame(rho: float, t: float, **options: float) -> str:
            rhos, ts = run_half_steps(rho, t, **options)
            elbos = elbo(rhos, ts)
            logliks = elbo(e_step(ts), ts)
            canvas.set_limits(elbo_ax.xaxis, 0, STEP_COUNT, integer=True, max_intervals=6)
            canvas.set_limits(elbo_ax.yaxis, elbos.min(), logliks.max())

            iteration = canvas.select_iteration(STEP_COUNT)
            point_count = 2 * iteration + 1
            iterations = np.arange(point_count) / 2
            rhos = rhos[:point_count]
            ts = ts[:point_count]
            elbos = elbos[:point_count]
            logliks = logliks[:point_count]
            canvas.draw_line(elbo_ax, "loglik", iterations, logliks, GREY, 1.4, "--")
            for ax, x, y in ((surface_ax, rhos, ts), (elbo_ax, iterations, elbos)):
                canvas.draw_line(ax, "E", _split_pairs(x), _split_pairs(y), E_STEP_COLOUR, 3)
                canvas.draw_line(
                    ax, "M", _split_pairs(x[1:]), _split_pairs(y[1:]), M_STEP_COLOUR, 3
                )
            canvas.draw_ring(surface_ax, "start", rhos[:1], ts[:1])
            canvas.draw_dots(surface_ax, "current", rhos[-1:], ts[-1:], BLACK, 8.5)
            canvas.draw_dots(elbo_ax, "F", iterations[::2], elbos[::2], BLACK, 5.5)
            values = {"ρ": rhos[-1], "t": ts[-1], "F": elbos[-1], "ℓ": logliks[-1]}
            return f"Iteration {iteration}: {format_named_values(values)}."

        return canvas, draw_frame

    start_sliders = {
        "rho": slider("start ρ", 0.5, 0.01, 0.6),
        "t": slider("start t", 0.2, 0.05, 0.95),
    }
    return Explorer(create_scene, start_sliders | extra_sliders, presets)


def _split_pairs(coordinates: Array) -> Array:
    """Insert NaN after each pair, so that a line shows only its first, third, … segments."""
    pairs = coordinates[: len(coordinates) // 2 * 2].reshape(-1, 2)
    return np.column_stack([pairs, np.full(len(pairs), np.nan)]).ravel()
