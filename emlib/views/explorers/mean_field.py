"""The explorer that compares a mean-field approximation with the exact posterior of a coin HMM."""

from collections.abc import Callable

import numpy as np

from ...numerics import Array
from ...table import get_component_colour
from .. import panels
from ..canvas import Canvas
from ..explorer import ControlValues, Explorer, Scene
from ..sliders import slider
from ..status import format_named_values
from ..style import BLACK, GREY

MEAN_FIELD_COLOUR = get_component_colour(3)
MEMORY_GRID = np.arange(20) / 20  # the steps of the slider


def mean_field(compare: Callable[[float], tuple[Array, Array, float, float]]) -> Explorer:
    """`compare(memory)` returns each toss's exact and mean-field P(coin 1), then ℓ and F."""
    results_by_memory = {memory: compare(memory) for memory in MEMORY_GRID.tolist()}
    kls = [loglik - elbo for _, _, loglik, elbo in results_by_memory.values()]
    toss_count = len(results_by_memory[0][0])
    tosses = range(1, toss_count + 1)

    def list_gif_frames(_values: ControlValues) -> list[ControlValues]:
        return [{"memory": memory} for memory in MEMORY_GRID]

    def create_scene() -> Scene:
        canvas = Canvas(
            "Left: each toss's probability of coin 1, exactly and by mean field. Right: the gap "
            "ℓ − F that mean field leaves, against the coins' memory.",
            (1.4, 1),
            wide_margin_panels=(),
        )
        posterior_ax, kl_ax = canvas.axes
        posterior_ax.set(xlabel="toss", ylabel="P(coin 1)", xticks=tosses, ylim=(-0.05, 1.05))
        posterior_ax.set_xlim(0.6, toss_count + 0.4)
        panels.add_legend(posterior_ax, {"exact": BLACK, "mean field": MEAN_FIELD_COLOUR})
        kl_ax.plot(MEMORY_GRID, kls, color=GREY)
        kl_ax.set(xlim=(-0.05, 1), xlabel="memory", ylabel="ℓ − F", title="The gap")
        canvas.add_drag_handle(kl_ax, "memory")

        def draw_posterior(name: str, probabilities: Array, colour: str, size: float) -> None:
            canvas.draw_line(posterior_ax, name, tosses, probabilities, colour)
            canvas.draw_dots(posterior_ax, f"{name} dots", tosses, probabilities, colour, size)

        def draw_frame(memory: float) -> str:
            result = results_by_memory.get(round(memory, 9)) or compare(memory)
            exact, approximate, loglik, elbo = result
            draw_posterior("exact", exact, BLACK, 9)
            draw_posterior("mean field", approximate, MEAN_FIELD_COLOUR, 6)
            canvas.draw_ring(kl_ax, "KL", [memory], [loglik - elbo])
            return format_named_values({"ℓ": loglik, "F": elbo, "KL": loglik - elbo}) + "."

        return canvas, draw_frame

    controls = {"memory": slider("memory", 0.7, 0, 0.95, 0.05)}
    presets: dict[str, ControlValues] = {
        "No memory": {"memory": 0},
        "Lesson 8": {"memory": 0.7},
        "Long memory": {"memory": 0.95},
    }
    return Explorer(create_scene, controls, presets, list_gif_frames=list_gif_frames)
