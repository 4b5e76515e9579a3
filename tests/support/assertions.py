"""Assertions on arrays, and wrappers of `emlib.fit` that handle its warnings."""

import warnings

import numpy as np
import pytest

import emlib


def assert_close(actual, expected, atol=1e-7):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=atol)


def flatten_theta(theta):
    return np.concatenate([np.ravel(field) for field in theta])


def fit_fixed_steps(model, start, step_count, **options):
    return fit_ignoring_warnings(model, start, max_iter=step_count, tol=0, **options)


def fit_ignoring_warnings(*arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", emlib.EMWarning)
        return emlib.fit(*arguments, **options)


def fit_expecting_warning(pattern, *arguments, **options):
    """Assert that the fit issues an EMWarning that matches `pattern`, and return the fit.

    The fit's repr must include its message, and its θ must be finite.
    """
    with pytest.warns(emlib.EMWarning, match=pattern):
        fit = emlib.fit(*arguments, **options)
    assert fit.message in repr(fit)
    assert np.isfinite(flatten_theta(fit.theta)).all()
    return fit
