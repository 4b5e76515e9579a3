"""Underflow, cancellation and extreme scales. A NumPy RuntimeWarning is an error in every test."""

import numpy as np
import pytest

import emlib
from emlib import BinomialMixture, GaussianMixture, PoissonMixture, ThreeCoins, TwoCoins, datasets
from tests.support.assertions import assert_close, fit_fixed_steps

TWO_CLUSTERS = np.array([0, 1, 2, 10, 11, 12])  # means 1 and 11, variances 2 / 3


def test_two_coins_do_not_underflow_on_many_tosses():
    model = TwoCoins([5000, 9000, 8000, 4000, 7000], 10_000)
    assert_close(emlib.fit(model, (0.6, 0.5)).theta, [0.8, 0.45])


def test_zero_times_log_zero_is_zero():
    fit = emlib.fit(TwoCoins([0, 0, 10, 10], 10), (0.9, 0.1))
    assert_close([*fit.theta, fit.loglik], [1, 0, 4 * np.log(0.5)])


def test_three_coins_e_step_uses_both_weights():
    model = ThreeCoins(datasets.three_coins())
    assert_close(model.responsibilities((0.2, 0.6, 0.7))[0, 0], 3 / 17)


def test_gaussian_e_step_does_not_underflow_on_an_outlier():
    model = GaussianMixture([0, 1, 4, 5, 100], 2)
    theta = fit_fixed_steps(model, ([0.5, 0.5], [0, 5], [1, 1]), 1).theta
    assert_close(theta.weights, [0.4, 0.6], 1e-6)
    assert_close(theta.means, [0.500838, 36.332774], 1e-6)


def test_poisson_e_step_does_not_underflow_on_an_outlier():
    theta = fit_fixed_steps(PoissonMixture([0, 0, 10**6], 2), ([0.5, 0.5], [1e-9, 50]), 1).theta
    assert_close(theta, [[2 / 3, 1 / 3], [0, 10**6]], 1e-6)


@pytest.mark.parametrize("x", [1e9 + TWO_CLUSTERS, (1e4 + TWO_CLUSTERS).astype(np.float32)])
def test_variances_are_accurate_on_data_with_a_large_offset(x):
    extreme_values = [float(x[0]), float(x[-1])]
    for start in (None, ([0.5, 0.5], extreme_values, [1, 1])):
        assert_close(emlib.fit(GaussianMixture(x, 2), start).theta.covariances, 2 / 3, 1e-9)


@pytest.mark.parametrize("unit", [1e-4, 1e6, 1e-30])
def test_gaussian_estimate_scales_with_the_unit(unit):
    _, means, variances = emlib.fit(GaussianMixture(TWO_CLUSTERS * unit, 2)).theta
    assert_close(means / unit, [1, 11])
    assert_close(variances / unit**2, [2 / 3, 2 / 3])


@pytest.mark.parametrize("spacing", [1e-3, 1e-7])
def test_narrow_distant_clusters_are_not_reported_as_collapsed(spacing):
    x = np.add.outer([0, 100], [0, spacing, 2 * spacing]).ravel()
    fit = emlib.fit(GaussianMixture(x, 2))
    assert fit.converged
    assert_close(fit.theta.covariances / spacing**2, 2 / 3, 1e-6)


def test_binomial_mixture_approaches_the_poisson_limit():
    heads = np.array([8, 10, 12, 14, 16, 20, 22, 25, 30])
    tosses = 10**9
    poisson_rates = emlib.fit(PoissonMixture(heads, 2)).theta.rates
    for start in (None, ([0.5, 0.5], [1e-8, 3e-8])):
        p = emlib.fit(BinomialMixture(heads, tosses, 2), start).theta.p
        assert_close(p * tosses, poisson_rates, 1e-2)


def test_poisson_mixture_separates_huge_rates():
    rates = [1e9, 1e9 + 1e5]
    x = np.random.default_rng(0).poisson(np.repeat(rates, 100))
    assert_close(emlib.fit(PoissonMixture(x, 2)).theta.rates, rates, 1e4)


def test_subnormal_covariance_does_not_affect_other_starts_in_a_sweep():
    subnormal = 5e-324 * np.array([[3, 4], [4, 6]])  # positive definite, but Cholesky fails on it
    valid = np.diag([1, 100])
    model = GaussianMixture(datasets.faithful(), 1)
    result = emlib.sweep(model, ([1], [[3, 70]], [[subnormal], [valid]]))
    assert result.converged.tolist() == [False, True]
    assert_close(result.loglik[1], -1289.79674505)
