"""Standard errors of the built-in models, against closed forms."""

from functools import partial

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

import emlib
from emlib import datasets
from tests.support.assertions import assert_close, fit_ignoring_warnings

TWO_COINS = emlib.TwoCoins([5, 9, 8, 4, 7], 10)

for_each_single_gaussian_model = pytest.mark.parametrize(
    "create_model",
    [partial(emlib.GaussianMixture, k=1), emlib.MissingNormal],
    ids=["GaussianMixture", "MissingNormal"],
)


def compute_covariance_standard_errors(x):
    """Var(s_ij) = (s_ii s_jj + s_ij²) / n, for the covariance matrix s of one Gaussian."""
    s = np.cov(x.T, bias=True)
    return np.sqrt((np.outer(s.diagonal(), s.diagonal()) + s**2) / len(x))


def simulate_correlated_columns(correlation):
    covariance = [[1, correlation], [correlation, 1]]
    return np.random.default_rng(0).multivariate_normal([0, 0], covariance, 500)


@pytest.mark.parametrize("unit", [1, 1e-6, 1e6])
@for_each_single_gaussian_model
def test_single_gaussian_matches_the_closed_form_in_any_unit(unit, create_model):
    x = datasets.faithful() * [unit, 1]
    *_, mean_errors, covariance_errors = emlib.standard_errors(emlib.fit(create_model(x)))
    assert_close(np.ravel(mean_errors) / np.sqrt(x.var(0) / len(x)), 1, 1e-5)
    assert_close(np.squeeze(covariance_errors) / compute_covariance_standard_errors(x), 1, 1e-4)


@pytest.mark.parametrize(
    "x",
    [
        simulate_correlated_columns(0.999),
        simulate_correlated_columns(0.9999),
        load_breast_cancer().data[:, :5],
        load_breast_cancer().data[:, :10],
    ],
)
@for_each_single_gaussian_model
def test_highly_correlated_columns_match_the_closed_form(x, create_model):
    *_, covariance_errors = emlib.standard_errors(emlib.fit(create_model(x)))
    assert_close(np.squeeze(covariance_errors) / compute_covariance_standard_errors(x), 1, 0.01)


def test_well_separated_poissons_have_complete_data_standard_errors():
    fit = emlib.fit(emlib.PoissonMixture([1, 2, 3, 200, 210], 2))
    errors = emlib.standard_errors(fit)
    weight_error = (0.6 * 0.4 / 5) ** 0.5
    assert_close(errors.weights, [weight_error, weight_error], 1e-5)
    assert_close(errors.rates, [(2 / 3) ** 0.5, (205 / 2) ** 0.5], 1e-5)
    assert_close(emlib.rate(fit), 0)


@pytest.mark.parametrize(
    ("pattern", "model", "start", "options"),
    [
        ("ridge", emlib.ThreeCoins(datasets.three_coins()), (0.4, 0.6, 0.7), {}),
        ("ridge", emlib.ThreeCoins(datasets.three_coins()), (0.5, 0.5, 0.5), {}),
        (
            "ridge",
            emlib.BinomialMixture([0, 1, 2], 2, 2, [25, 30, 45]),
            ([0.5, 0.5], [0.3, 0.8]),
            {},
        ),
        ("saddle", TWO_COINS, (0.3, 0.3), {}),
        ("saddle", emlib.MissingNormal(datasets.murray()), ([0, 0], np.eye(2)), {}),
        ("boundary", emlib.TwoCoins([0, 0, 10, 10], 10), (0.9, 0.1), {}),
        ("boundary", emlib.BinomialMixture(datasets.carcinoma(), 1, 3), None, {}),
        ("did not converge", TWO_COINS, (0.6, 0.5), {"max_iter": 2}),
    ],
)
def test_undefined_standard_errors_raise_with_the_reason(pattern, model, start, options):
    fit = fit_ignoring_warnings(model, start, **options)
    with pytest.raises(emlib.NoStandardErrors, match=pattern):
        emlib.standard_errors(fit)
