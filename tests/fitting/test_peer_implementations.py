"""emlib's steps, against other libraries, brute force and direct maximization."""

from itertools import product

import numpy as np
import pytest
from scipy import optimize, stats

import emlib
from emlib.backends import gaussian_moments
from tests.support import peers
from tests.support.assertions import assert_close, fit_fixed_steps
from tests.support.problems import COVARIANCE_TYPES
from tests.support.simulated_data import (
    simulate_binary_items,
    simulate_clusters,
    simulate_missing_values,
    simulate_series,
)


@pytest.mark.parametrize("covariance_type", COVARIANCE_TYPES)
@pytest.mark.parametrize(
    ("n", "d", "center_sd", "precompute_moments"),
    [
        (200, 1, 2, True),
        (300, 3, 1, True),
        (300, 3, 1e4, True),
        (30_000, 4, 1, False),
        (400, 20, 1, True),
    ],
)
def test_gaussian_mixture_matches_sklearn(
    covariance_type, n, d, center_sd, precompute_moments, monkeypatch
):
    if not precompute_moments:
        monkeypatch.setattr(gaussian_moments, "MAX_TABLE_SIZE", 0)
    if center_sd > 10:  # scikit-learn loses digits to cancellation
        theta_atol = 1e-5
        loglik_atol = 1e-3
    else:
        theta_atol = 1e-9
        loglik_atol = 1e-6
    x, (weights, means, full_covariances) = simulate_clusters(n, d, 3, center_sd=center_sd)
    covariances_by_type = {
        "full": full_covariances,
        "tied": full_covariances[0],
        "diag": np.ones((3, d)),
        "spherical": np.ones(3),
    }
    start = (weights, means, covariances_by_type[covariance_type])
    model = emlib.GaussianMixture(x, 3, covariance_type)

    for step_count in (1, 2, 7):
        fit = fit_fixed_steps(model, start, step_count)
        peer = peers.fit_sklearn_mixture(x, start, step_count, covariance_type)
        assert_close(fit.theta.weights, peer.weights_, theta_atol)
        assert_close(fit.theta.means, peer.means_, theta_atol)
        assert_close(fit.theta.covariances, peer.covariances_, theta_atol)
    assert_close(fit.loglik, peer.score(x) * n, loglik_atol)
    assert_close(fit.bic, peer.bic(x), loglik_atol)
    assert_close(model.responsibilities(fit.theta), peer.predict_proba(x))


def test_latent_classes_match_stepmix():
    x, start = simulate_binary_items(500, 6, 3)
    fit = fit_fixed_steps(emlib.BinomialMixture(x, 1, 3), start, 10)
    assert_close(fit.theta.p, peers.fit_stepmix(x, start, 10))


@pytest.mark.parametrize("length", [5, 129, 257, 1000, 4099])
@pytest.mark.parametrize("k", [1, 2, 3])
@pytest.mark.parametrize("model_class", [emlib.CoinHMM, emlib.PoissonHMM])
def test_hmm_matches_hmmlearn(length, k, model_class):
    pytest.importorskip("hmmlearn")
    is_bernoulli = model_class is emlib.CoinHMM
    x, start = simulate_series(length, k, is_bernoulli)
    x[:2] = [0, 1]  # even the shortest series has both outcomes
    fit = fit_fixed_steps(model_class(x, k), start, 4)
    peer = peers.fit_hmmlearn(x, start, 4, is_bernoulli)
    assert_close(fit.theta.transitions, peer.transmat_)
    if is_bernoulli:
        assert_close(fit.theta.p, peer.emissionprob_[:, 1])
    else:
        assert_close(fit.theta.rates, peer.lambdas_[:, 0])
    assert_close(fit.loglik, peer.score(x[:, None]))


@pytest.mark.parametrize(
    ("x", "initial", "transitions"),
    [
        pytest.param([3, 0, 9, 12, 1, 7, 7], [0.3, 0.7], [[0.8, 0.2], [0.4, 0.6]], id="typical"),
        pytest.param([3, 0, 5000, 2, 1], [0.3, 0.7], [[0.8, 0.2], [0.4, 0.6]], id="outlier"),
        pytest.param([5000, 2, 1], [1, 0], [[0.8, 0.2], [0.4, 0.6]], id="outlier in forced state"),
        pytest.param([2, 5000, 2, 9], [1, 0], [[1, 0], [0.5, 0.5]], id="unreachable state"),
        pytest.param([1, 2, 9, 8, 11], [1, 0], [[0.7, 0.3], [0, 1]], id="absorbing state"),
    ],
)
def test_hmm_matches_a_sum_over_all_state_sequences(x, initial, transitions):
    rates = np.array([2, 8])
    sequences = np.array(list(product([0, 1], repeat=len(x))))
    with np.errstate(divide="ignore"):
        log_joint = np.log(initial)[sequences[:, 0]]
        log_joint += np.log(transitions)[sequences[:, :-1], sequences[:, 1:]].sum(1)
    log_joint += stats.poisson.logpmf(x, rates[sequences]).sum(1)
    loglik = np.logaddexp.reduce(log_joint)

    model = emlib.PoissonHMM(x, 2)
    theta = (initial, transitions, rates)
    assert_close(model.loglik(theta), loglik)
    assert_close(model.responsibilities(theta)[:, 1], np.exp(log_joint - loglik) @ sequences)
    new_transitions = fit_fixed_steps(model, theta, 1).theta.transitions
    assert (new_transitions[np.equal(transitions, 0)] == 0).all()


@pytest.mark.parametrize("self_transition", [0.9, 1 - 1e-12, 1])
def test_hmm_loglik_does_not_underflow_on_a_million_steps(self_transition):
    pytest.importorskip("hmmlearn")
    x, (initial, _, rates) = simulate_series(10**6, 2, is_bernoulli=False)
    x[123_456] = 3000
    transitions = np.where(np.eye(2, dtype=bool), self_transition, 1 - self_transition)
    theta = (initial, transitions, rates)
    with np.errstate(divide="ignore"):
        peer = peers.fit_hmmlearn(x, theta, 0, is_bernoulli=False, implementation="log")
        expected = peer.score(x[:, None])
    assert emlib.PoissonHMM(x, 2).loglik(theta) == pytest.approx(expected, rel=1e-9)


def test_missing_normal_matches_direct_maximization():
    x = simulate_missing_values(60, 3)
    x[7] = np.nan
    is_observed = ~np.isnan(x)
    patterns = np.unique(is_observed[is_observed.any(1)], axis=0)

    def unpack_theta(vector):
        cholesky_factor = np.zeros((3, 3))
        cholesky_factor[np.tril_indices(3)] = vector[3:]
        return vector[:3], cholesky_factor @ cholesky_factor.T

    def compute_negative_loglik(vector):
        mean, covariance = unpack_theta(vector)
        loglik = 0
        for pattern in patterns:
            rows = x[(is_observed == pattern).all(1)]
            loglik += stats.multivariate_normal.logpdf(
                rows[:, pattern], mean[pattern], covariance[np.ix_(pattern, pattern)]
            ).sum()
        return -loglik

    optimum = optimize.minimize(compute_negative_loglik, [*np.nanmean(x, 0), 1, 0, 1, 0, 0, 1])
    _, expected_covariance = unpack_theta(optimum.x)
    fit = emlib.fit(emlib.MissingNormal(x))
    assert_close(fit.loglik, -optimum.fun, 1e-6)
    assert_close(fit.theta.covariance, expected_covariance, 1e-4)
