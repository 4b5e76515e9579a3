"""The explorer for any model, including a user's class: one slider for each entry of θ."""

from collections.abc import Mapping

import numpy as np

from ...api.interface import ModelInterface
from ...fitting.result import Fit
from ...numerics import Array
from ...validation.data import enforce_limit
from .. import panels
from ..canvas import Canvas
from ..explorer import Explorer, Scene, Status
from ..runs import parse_start_entries, run_live_fit
from ..sliders import slider
from ..status import format_fit_status

MAX_ENTRIES = 12
MIN_RESOLVED_PROBABILITY = 0.02  # a slider from 0 to 1 is too coarse for a smaller value
PROBE_VALUES = (1.5, 3, 10)  # at which to test whether an entry can exceed 1


def create_general_explorer(
    model: ModelInterface, start: object, presets: Mapping[str, object]
) -> Explorer:
    if start is None:
        start = model.get_default_start()
    schema = model.schema
    enforce_limit(schema.size, MAX_ENTRIES, "the number of entries of θ, for an explorer,")
    initial_fit = run_live_fit(model, start, run_to_end=True)
    start_entries = parse_start_entries(model, start)
    preset_entries = {label: parse_start_entries(model, theta) for label, theta in presets.items()}
    start_rows = [list(entries.values()) for entries in [start_entries, *preset_entries.values()]]
    observed_values = np.vstack([start_rows, schema.flatten(initial_fit.history_fields)])
    simplices = model.find_simplices(initial_fit.history_fields)

    sliders = {}
    for index, (label, value) in enumerate(start_entries.items()):
        is_in_simplex = any(index in simplex for simplex in simplices)
        low, high = _infer_range(initial_fit, index, observed_values[:, index], is_in_simplex)
        sliders[label] = slider(f"start {label}", value, low, high)

    def create_scene() -> Scene:
        caption = "Each entry of θ (left) and the log-likelihood (right) at each iteration."
        if simplices:
            caption += " Sliders for entries that must sum to 1 are rescaled so that they do."
        canvas = Canvas(caption, (1.4, 1))
        estimate_ax, loglik_ax = canvas.axes
        colours = panels.assign_component_colours(map(canvas.format_label, schema.labels))
        draw_estimates = panels.create_iteration_plot(
            canvas, estimate_ax, "estimate", colours, mark_prefix="estimate of "
        )
        draw_logliks = panels.create_loglik_plot(canvas, loglik_ax)

        def draw_frame(run_to_end: bool = False, **values: float) -> Status:
            entries = np.array(list(values.values()))
            for simplex in simplices:
                entries[simplex] /= entries[simplex].sum()
            fit = run_live_fit(model, schema.format_theta(schema.unflatten(entries)), run_to_end)
            draw_estimates(list(schema.flatten(fit.history_fields).T))
            draw_logliks(fit.logliks)
            return format_fit_status(fit, canvas)

        return canvas, draw_frame

    return Explorer(create_scene, sliders, preset_entries)


def _infer_range(
    fit: Fit, index: int, observed_values: Array, is_in_simplex: bool
) -> tuple[float, float]:
    """Return slider limits for entry `index` of θ, on the scale of its `observed_values`."""
    magnitude = np.abs(observed_values).max() or 1
    if observed_values.min() < 0:
        return -2 * magnitude, 2 * magnitude
    could_be_probability = MIN_RESOLVED_PROBABILITY <= magnitude <= 1
    if could_be_probability and (is_in_simplex or not _can_exceed_one(fit, index)):
        return 0.01, 0.99
    low = magnitude / 25 if observed_values.min() > 0 else 0
    return low, 2.5 * magnitude


def _can_exceed_one(fit: Fit, index: int) -> bool:
    """Return whether PROBE_VALUES for entry `index` all give log-likelihoods below the fit's."""
    schema = fit.schema
    if schema.upper_bounds[index] <= 1:
        return False
    probes = np.tile(schema.flatten(fit.history_fields)[-1], (len(PROBE_VALUES), 1))
    probes[:, index] = PROBE_VALUES
    with np.errstate(all="ignore"), fit.adapted_model.isolate_state():
        logliks = fit.adapted_model.create_solver().compute_logliks(probes)
    return bool((logliks < fit.loglik).all())
