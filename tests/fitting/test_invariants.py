"""Properties that hold for every model, on random data and starts."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import emlib
from tests.support.assertions import (
    assert_close,
    fit_fixed_steps,
    fit_ignoring_warnings,
    flatten_theta,
)
from tests.support.problems import (
    COVARIANCE_TYPES,
    MIXTURE_KINDS,
    MODEL_KINDS,
    ROW_COUNT,
    SEEDS,
    create_problem,
)


@given(MODEL_KINDS, SEEDS)
def test_loglik_includes_all_normalizing_constants(kind, seed):
    create_model, x, start, density = create_problem(kind, seed)
    assert_close(create_model(x).loglik(start), np.log(density).sum(), 1e-9)


@given(MODEL_KINDS, SEEDS, st.booleans(), st.integers(0, 40))
def test_path_is_valid_and_loglik_never_decreases(kind, seed, accelerate, step_count):
    create_model, x, start, _ = create_problem(kind, seed)
    model = create_model(x)
    fit = fit_fixed_steps(model, start, step_count, accelerate=accelerate)
    if fit.iterations != step_count:  # only a Gaussian mixture's collapse may end a run early
        assert kind in COVARIANCE_TYPES
        assert "collapsed" in fit.message
    assert (np.diff(fit.logliks) > -1e-9).all()
    logliks = [model.loglik(theta) for theta in fit.path]  # raises ValueError for an invalid θ
    assert_close(logliks, fit.logliks, 1e-6)
    assert_close(flatten_theta(fit.path[0]), flatten_theta(start))
    assert_close(model.loglik(fit.theta), fit.loglik, 1e-6)


@given(MODEL_KINDS.filter(lambda kind: kind != "missing_normal"), SEEDS)
def test_responsibilities_sum_to_one(kind, seed):
    create_model, x, start, _ = create_problem(kind, seed)
    r = create_model(x).responsibilities(start)
    assert len(r) == ROW_COUNT
    assert (r >= 0).all()
    assert_close(r.sum(1), 1, 1e-12)


@given(MODEL_KINDS.filter(lambda kind: not kind.endswith("_hmm")), SEEDS)
def test_fit_is_invariant_to_row_order(kind, seed):
    create_model, x, start, _ = create_problem(kind, seed)
    fit = fit_fixed_steps(create_model(x), start, 5)
    reversed_fit = fit_fixed_steps(create_model(x[::-1]), start, 5)
    assert_close(flatten_theta(reversed_fit.theta), flatten_theta(fit.theta))


@given(st.sampled_from(MIXTURE_KINDS), SEEDS)
def test_reversing_the_start_components_reverses_the_result(kind, seed):
    def reverse_components(theta):
        fields = [field[::-1] for field in theta]
        if kind == "tied":
            fields[2] = theta[2]  # the shared covariance has no component axis
        return fields

    create_model, x, start, _ = create_problem(kind, seed)
    fit = fit_fixed_steps(create_model(x), start, 5)
    reversed_fit = fit_fixed_steps(create_model(x), reverse_components(start), 5)
    assert_close(flatten_theta(reversed_fit.theta), flatten_theta(reverse_components(fit.theta)))


@given(st.sampled_from(MIXTURE_KINDS), SEEDS)
def test_counts_are_equivalent_to_repeated_rows(kind, seed):
    create_model, x, start, _ = create_problem(kind, seed)
    counts = np.random.default_rng(seed).integers(4, size=ROW_COUNT)
    weighted_fit = fit_fixed_steps(create_model(x, counts=counts), start, 5)
    repeated_fit = fit_fixed_steps(create_model(x.repeat(counts, axis=0)), start, 5)
    assert_close(flatten_theta(weighted_fit.theta), flatten_theta(repeated_fit.theta))
    assert_close(weighted_fit.loglik, repeated_fit.loglik)
    assert_close(weighted_fit.bic, repeated_fit.bic)


@given(MODEL_KINDS, SEEDS)
def test_sweep_equals_fit_from_each_start(kind, seed):
    create_model, x, start, _ = create_problem(kind, seed)
    model = create_model(x)
    path = fit_fixed_steps(model, start, 3).path
    starts = [path[index % len(path)] for index in range(4)]  # a collapse shortens the path
    start_grid = []
    for field_values in zip(*starts):
        start_grid.append(np.reshape(field_values, (2, 2, *np.shape(field_values[0]))))

    result = emlib.sweep(model, start_grid, max_iter=60, tol=1e-4)

    for index, theta in zip(np.ndindex(2, 2), starts, strict=True):
        fit = fit_ignoring_warnings(model, theta, max_iter=60, tol=1e-4)
        sweep_theta = [field[index] for field in result.theta]
        assert result.iterations[index] == fit.iterations
        assert result.converged[index] == fit.converged
        assert_close(flatten_theta(sweep_theta), flatten_theta(fit.theta), 1e-5)
        assert_close(result.loglik[index], fit.loglik, 1e-5)
