"""The built-in models on many columns, many missing-value patterns and long series."""

import tracemalloc

import numpy as np
import pytest
from scipy import stats

import emlib
from tests.support import peers
from tests.support.assertions import assert_close, fit_fixed_steps
from tests.support.simulated_data import (
    simulate_binary_items,
    simulate_clusters,
    simulate_missing_values,
)

MAX_HMM_SIZE = 25_000_000  # the documented limit on k (k + 2) × length
MEMORY_BUDGET_BYTES = 850e6


@pytest.mark.parametrize(("row_count", "column_count", "k"), [(1000, 784, 10), (200, 2000, 2)])
def test_many_binary_columns_match_stepmix(row_count, column_count, k):
    x, start = simulate_binary_items(row_count, column_count, k)
    fit = fit_fixed_steps(emlib.BinomialMixture(x, 1, k), start, 3)
    assert_close(fit.theta.p, peers.fit_stepmix(x, start, 3))


def test_search_on_200_columns_with_diagonal_covariances_matches_sklearn():
    x, (weights, means, _) = simulate_clusters(600, 200, 6)
    expected = peers.compute_sklearn_loglik(x, (weights, means, np.ones((6, 200))), 20, "diag")
    assert_close(emlib.fit(emlib.GaussianMixture(x, 6, "diag")).loglik, expected, 1e-5)


def test_missing_normal_handles_many_missing_value_patterns():
    x = simulate_missing_values(10_000, 30)
    complete_x, _ = simulate_clusters(10_000, 30, 1)
    fit = emlib.fit(emlib.MissingNormal(x), (np.zeros(30), np.eye(30)))
    mean, covariance = fit.theta

    expected_loglik = 0
    for row in x[:200]:
        observed = ~np.isnan(row)
        expected_loglik += stats.multivariate_normal.logpdf(
            row[observed], mean[observed], covariance[np.ix_(observed, observed)]
        )
    assert_close(emlib.MissingNormal(x[:200]).loglik(fit.theta), expected_loglik)
    assert_close(covariance, np.cov(complete_x.T), 0.04)


@pytest.mark.parametrize("k", [1, 2, 4])
def test_longest_allowed_series_fits_in_one_gigabyte(k):
    """Memory is linear in the length, so the test scales down both the length and the budget."""
    scale = 20
    length = MAX_HMM_SIZE // (k * (k + 2)) // scale
    x = np.random.default_rng(0).poisson(5, length)
    start = (np.full(k, 1 / k), np.full((k, k), 1 / k), np.arange(k) + 3)
    tracemalloc.start()
    try:
        fit_fixed_steps(emlib.PoissonHMM(x, k), start, 2)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert scale * peak_bytes < MEMORY_BUDGET_BYTES
