"""The explorer for mixtures, and other models that register a data plot and default sliders."""

from collections.abc import Mapping
from functools import lru_cache

import ipywidgets as widgets
import numpy as np

from ...api.interface import ModelInterface
from ...fitting.result import Fit
from ...numerics import Array
from ...validation.data import enforce_limit
from .. import panels
from ..canvas import Canvas
from ..dispatch import create_default_sliders, create_run_plot, summarize_theta
from ..explorer import Explorer, Scene, Status
from ..runs import compute_objectives, run_live_fit
from ..sliders import slider
from ..status import format_fit_status

MAX_COMPONENTS = 8


def create_mixture_explorer(
    model: ModelInterface, start: object, presets: Mapping[str, object]
) -> Explorer:
    names = model.names
    enforce_limit(len(names), MAX_COMPONENTS, "k, for an explorer,")
    # The hidden control "base" indexes this list, to supply the entries of θ that have no slider.
    base_starts = [create_default_sliders(model, theta) for theta in (start, *presets.values())]
    sliders = {name: slider(*spec) for name, spec in base_starts[0].specs.items()}
    if start is None:  # a default start need not be exact
        for control in sliders.values():
            control.exact_value = control.snap_value(control.exact_value)

    def create_scene() -> Scene:
        canvas = Canvas("Left: the fit at the chosen iteration.", (2.3, 1), height=3.4)
        data_ax, loglik_ax = canvas.axes
        run_plot = create_run_plot(model, canvas, data_ax)
        has_prior = bool(model.prior)
        draw_objectives = panels.create_loglik_plot(canvas, loglik_ax, has_prior=has_prior)
        objective_name = "log-likelihood plus log prior" if has_prior else "log-likelihood"
        canvas.description += f" Right: the {objective_name} at each iteration."
        if names:
            labels = [name.split()[-1] for name in names] if len(names) > 2 else names
            colours = panels.assign_component_colours(labels)
            panels.add_legend(data_ax, {**colours, **run_plot.legend_entries})

        @lru_cache(1)  # playback redraws the same run
        def run_fit(run_to_end: bool, base: int, *values: float) -> Fit:
            return run_live_fit(model, base_starts[base].build_start(*values), run_to_end, tol=1e-6)

        def draw_frame(base: int, run_to_end: bool = False, **values: float) -> Status:
            fit = run_fit(run_to_end, base, *values.values())
            objectives = compute_objectives(fit)
            suffix = ""
            if _is_first_step_dominant(objectives):
                objectives = objectives.copy()
                objectives[0] = np.nan
                suffix = " The climb is drawn from iteration 1."
            draw_objectives(objectives)
            if np.isfinite(fit.loglik):
                suffix += run_plot.draw_iteration(fit, canvas.select_iteration(fit.iterations))
            return format_fit_status(fit, canvas, summarize_theta, digits=6, suffix=suffix)

        return canvas, draw_frame

    preset_values = {}
    for index, label in enumerate(presets, start=1):
        slider_values = {name: spec.value for name, spec in base_starts[index].specs.items()}
        preset_values[label] = slider_values | {"base": index}
    base_control = widgets.IntText(layout={"display": "none"})
    return Explorer(create_scene, sliders | {"base": base_control}, preset_values)


def _is_first_step_dominant(objectives: Array) -> bool:
    """Return whether the first step gains so much that the later steps would look flat."""
    if len(objectives) <= 4:
        return False
    return objectives[1] - objectives[0] > 5 * max(objectives[-1] - objectives[1], 1)
