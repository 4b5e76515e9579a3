"""Drive an explorer from Python, and check what it draws."""

import itertools

import ipywidgets as widgets
import numpy as np

from emlib.views.explorer import RUN_TO_END_LABEL
from emlib.views.sliders import Slider
from tests.support.assertions import assert_close, fit_fixed_steps, fit_ignoring_warnings

LIVE_MAX_ITER = 120  # the documented step limit while a slider moves
MAX_TESTED_OPTIONS = 6


def list_extreme_values(control):
    """Return values for the `value` trait of `control`."""
    if isinstance(control, widgets.Textarea):
        return ["HHHHT\nTTTTH\nHT", "H"]
    if isinstance(control, widgets.IntText):  # a count of half-steps
        return [0, 75]
    if not hasattr(control, "options"):
        return [control.min, control.max]
    if len(control.options) <= MAX_TESTED_OPTIONS:
        return control.options
    return [control.options[0], control.options[-1]]


def visit_control_states(explorer):
    """Put `explorer` in a series of states, and yield its control values in each.

    The states are the extremes of each control, all combinations of the extremes of the first
    three controls, and the result of each button.
    """
    initial_values = explorer.values
    # "base" is hidden, and only the presets set it.
    controls = {name: control for name, control in explorer.controls.items() if name != "base"}

    for control in controls.values():
        explorer.set(**initial_values, iteration=None)
        for value in list_extreme_values(control):
            control.value = value
            yield explorer.values

    extremes = {}
    for name, control in list(controls.items())[:3]:
        extremes[name] = list_extreme_values(control)
        if isinstance(control, Slider):
            extremes[name] = [value * control.scale for value in extremes[name]]
    for combination in itertools.product(*extremes.values()):
        explorer.set(**(initial_values | dict(zip(extremes, combination))), iteration=None)
        yield explorer.values

    explorer.set(**initial_values)
    for label, button in explorer.buttons.items():
        if label != RUN_TO_END_LABEL:
            button.click()
            explorer.set(iteration=None)  # clears the alert of an unavailable action
            yield explorer.values
    explorer.set(**initial_values)


def get_points(explorer, mark_name):
    return explorer.canvas.points_by_mark[mark_name]


def get_y_values(explorer, mark_name):
    return get_points(explorer, mark_name)[:, 1]


def fit_with_live_limit(model, start, **options):
    return fit_ignoring_warnings(model, start, max_iter=LIVE_MAX_ITER, **options)


def create_transitions(stay_probability):
    return [[stay_probability, 1 - stay_probability], [1 - stay_probability, stay_probability]]


def assert_valid_frame(explorer):
    frame = explorer.plot_widget.frame
    assert 'role="alert"' not in explorer.status, (explorer.values, explorer.status)
    assert "nan" not in explorer.status
    assert explorer.status == frame["status"]
    assert "<path" in str(frame["layers"])


def assert_logliks_match_fit(explorer, model, start, tol=1e-8):
    """Compare the plotted log-likelihoods with a fit, which is returned. tol=0 takes 4 steps."""
    fit = fit_with_live_limit(model, start, tol=tol) if tol else fit_fixed_steps(model, start, 4)
    logliks = get_y_values(explorer, "loglik")
    assert len(logliks) == fit.iterations + 1
    is_plotted = ~np.isnan(logliks)
    rtol = 1e-9 if fit.converged else 1e-5  # the last step before a collapse amplifies rounding
    np.testing.assert_allclose(logliks[is_plotted], fit.logliks[is_plotted], rtol)
    return fit


def assert_two_coins_frame(explorer, model, values):
    start = values["a"], values["b"]
    fit = assert_logliks_match_fit(explorer, model, start)
    assert_close(get_points(explorer, "path"), fit.path)
    if "Converged" in explorer.status:
        assert_close(fit.theta, fit_ignoring_warnings(model, start).theta)
        assert f"a = {fit.theta.a:.4f}"[:8] in explorer.status or fit.theta.a < 1e-4
