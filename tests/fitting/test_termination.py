"""How a run terminates, and the warning that it issues when the result is degenerate."""

import numpy as np
import pytest

import emlib
from emlib import BinomialMixture, GaussianMixture, PoissonMixture, ThreeCoins, TwoCoins, datasets
from tests.support.assertions import assert_close, fit_expecting_warning

TWO_COINS = TwoCoins([5, 9, 8, 4, 7], 10)
THREE_COINS = ThreeCoins(datasets.three_coins())


def create_gaussian_start(*means, variance=1):
    return [0.5, 0.5], means, [variance, variance]


@pytest.mark.parametrize(
    ("model", "start", "unused_coin", "expected_theta"),
    [
        (TWO_COINS, (0, 0.5), "A", [0, 0.66]),
        (THREE_COINS, (0, 0.2, 0.7), "B", [0, 0.2, 0.6]),
        (THREE_COINS, (1, 0.2, 0.7), "C", [1, 0.6, 0.7]),
    ],
)
def test_boundary_start_reports_the_unused_coin(model, start, unused_coin, expected_theta):
    fit = fit_expecting_warning(f"Coin {unused_coin} is never used", model, start)
    assert_close(fit.theta, expected_theta)


def test_zero_likelihood_start_is_reported():
    fit = fit_expecting_warning("cannot produce the data", TWO_COINS, (0, 1))
    assert not fit.converged
    assert fit.loglik == -np.inf


def test_invalid_start_does_not_affect_other_starts_in_a_sweep():
    result = emlib.sweep(TWO_COINS, ([0.6, 0, 1.2, np.nan, 0.5], [0.5, 1, 0.5, 0.5, 0.6]))
    assert result.converged.tolist() == [True, False, False, False, True]
    assert_close(result.theta.a[[0, 4]], [0.79678907, 0.51958312])


def test_sweep_marks_a_collapse_and_a_negative_variance_as_not_converged():
    model = GaussianMixture([0, 1, 2, 9, 9, 9], 2)
    result = emlib.sweep(model, ([0.5, 0.5], [[1, 9], [0.5, 7]], [[1, 1], [-1, 1]]))
    assert not result.converged.any()


@pytest.mark.parametrize(
    ("model", "start"),
    [
        (GaussianMixture([0, 1, 2, 3], 2), create_gaussian_start(1, 100)),
        (PoissonMixture([0, 1, 2, 3], 2), ([0.5, 0.5], [1, 5000])),
        (BinomialMixture([0, 1, 2, 3], 10_000, 2), ([0.5, 0.5], [0.001, 0.9])),
    ],
)
def test_empty_component_is_reported(model, start):
    fit = fit_expecting_warning("2 is never used: it is empty", model, start)
    assert fit.theta.weights[1] == 0


@pytest.mark.parametrize("offset", [0, 10**9])
@pytest.mark.parametrize(("x", "value"), [([0, 1, 2, 9, 9, 9], 9), ([0, 1, 2, 3, 10], 10)])
def test_collapse_onto_a_value_is_reported(x, value, offset):
    model = GaussianMixture(np.add(x, offset), 2)
    pattern = f"component 2 collapsed onto the value {value + offset}"

    fit = fit_expecting_warning(pattern, model, create_gaussian_start(1 + offset, value + offset))
    assert not fit.converged

    search_fit = fit_expecting_warning(f"{pattern}, in data rows? [45]", model)
    assert not search_fit.converged
    assert search_fit.bic == np.inf


def test_collapse_onto_a_line_is_reported():
    cluster = np.random.default_rng(0).normal(size=(30, 2))
    model = GaussianMixture([*cluster, [10, 10], [11, 12], [12, 14]], 2)
    start = ([0.5, 0.5], [[0, 0], [11, 12]], [np.eye(2)] * 2)
    assert not fit_expecting_warning("line or plane", model, start).converged


def test_run_does_not_stop_on_a_plateau():
    model = GaussianMixture([2, 3, 4, -2, -3, -4], 2)
    fit = emlib.fit(model, create_gaussian_start(-0.1, 0.1, variance=9.67))
    assert_close([*fit.theta.means, fit.loglik], [-3, 3, -11.456119], 1e-6)
    assert 800 < fit.iterations < 900


def test_run_from_a_start_stops_at_its_local_maximum():
    model = GaussianMixture([0, 1, 2, 10, 11, 12, 24, 25, 26], 2)
    assert_close(emlib.fit(model, create_gaussian_start(1, 15)).loglik, -29.530135, 1e-6)
    assert_close(emlib.fit(model, create_gaussian_start(6, 25)).loglik, -27.624626, 1e-6)
    assert_close(emlib.fit(model).loglik, -27.624626, 1e-6)


def test_reaching_max_iter_is_reported():
    fit = fit_expecting_warning("still moving after 3 steps", TWO_COINS, (0.6, 0.5), max_iter=3)
    assert not fit.converged


def test_identical_components_from_an_equal_start_are_reported():
    model = BinomialMixture([0, 1, 2], 2, 2, [25, 30, 45])
    fit_expecting_warning("stay equal", model, ([0.5, 0.5], [0.4, 0.4]))


def test_identical_components_from_the_search_suggest_a_smaller_k():
    fit_expecting_warning("With k = 2, .* may support fewer", PoissonMixture([3, 4, 4, 5], 2))
