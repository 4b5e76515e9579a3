"""The generic functions through which views depend on a model's class.

Each file in models/ registers the implementations for one model family, and all are optional.
A model with none gets the general explorer, and has no data plot.
"""

from collections.abc import Callable, Mapping
from functools import singledispatch
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from ..fitting.result import Fit
from .canvas import Canvas
from .default_sliders import StartSliders
from .explorer import Controls, ControlValues, Explorer, Scene
from .panels import LegendEntries
from .status import Summary, summarize_entries

DrawTheta = Callable[[Any], None]


class RunPlot(NamedTuple):
    """`draw_iteration(fit, t)` draws iteration t of a fit, and returns a suffix for the status."""

    draw_iteration: Callable[[Fit, int], str]
    legend_entries: LegendEntries  # in addition to those of the components


class CoinViews(NamedTuple):
    """What `start_to_finish` and `your_tosses` need to know about a coin model."""

    create_sliders: Callable[..., Controls]  # takes entries of θ as optional keyword arguments
    presets: dict[str, ControlValues]
    colours: dict[str, str]  # for each entry of θ, by label
    create_scene: Callable[[], Scene]
    describe_data: Callable[[], str]


@singledispatch
def create_explorer(model: Any, start: object, presets: Mapping[str, object]) -> Explorer:
    """Return the explorer for `emlib.explore`. `presets` maps button labels to starts."""
    raise NotImplementedError  # models/general.py registers the default


@singledispatch
def create_model_plot(model: Any, canvas: Canvas, ax: Axes) -> DrawTheta:
    """Set up a plot of the data in `ax`, and return a function that draws a θ over the data.

    An implementation appends an explanation of the plot to `canvas.description`.
    """
    raise TypeError(
        "There is no picture for fit.model, since no data plot is registered for its class. "
        "Use emlib.explore(fit) instead."
    )


@singledispatch
def create_run_plot(model: Any, canvas: Canvas, ax: Axes) -> RunPlot:
    """Set up the left panel of the mixture explorer. The default is the model's data plot."""
    draw_theta = create_model_plot(model, canvas, ax)

    def draw_iteration(fit: Fit, t: int) -> str:
        draw_theta(fit.get_fields(t))
        return ""

    return RunPlot(draw_iteration, {})


@singledispatch
def create_default_sliders(model: Any, start: object) -> StartSliders:
    """Return the mixture explorer's sliders for `start`, or for a default start if it is None."""
    raise TypeError(f"No default sliders are registered for model={model!r}.")


@singledispatch
def summarize_theta(model: Any, theta: Any) -> Summary:
    """Return the numbers for the mixture explorer's status line. The default is every entry."""
    return summarize_entries(model, theta)


@singledispatch
def get_coin_views(model: Any) -> CoinViews:
    raise TypeError(f"model must be a TwoCoins or a ThreeCoins, not {model!r}.")
