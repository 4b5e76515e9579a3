"""A custom model gets the built-in model's standard errors and BIC, or an error with the reason."""

import numpy as np
import pytest
from scipy import stats

import emlib
from emlib import GaussianMixture, datasets
from tests.support.assertions import assert_close, fit_expecting_warning, flatten_theta
from tests.support.custom_models import (
    BloodGroups,
    CustomGaussianMixture,
    CustomMixture,
    CustomTwoCoins,
)

FAITHFUL = datasets.faithful()
WAITING_TIMES = FAITHFUL[:, 1]
WAITING_TIMES_START = ([0.5, 0.5], [55, 80], [25, 25])
UNIFORM_START = (1 / 3, 1 / 3, 1 / 3)
DECLARE_CONSTRAINTS_PATTERN = r"method constraints\(theta\)"


def test_estimates_that_sum_to_one_by_coincidence_are_unconstrained():
    """Every responsibility is near 0 or 1, so each coin has the binomial error of 60 tosses."""
    fit = emlib.fit(CustomTwoCoins([18, 17, 19, 2, 3, 1], 20), (0.6, 0.4))
    assert_close(emlib.standard_errors(fit), (0.9 * 0.1 / 60) ** 0.5, 1e-5)
    assert_close(fit.bic, 28.8, 0.05)


@pytest.mark.parametrize(
    ("heads", "tosses"),
    [([8, 7, 6, 4, 3, 2, 9, 1], 10), ([90, 88, 12, 10], 100)],
)
@pytest.mark.parametrize("start", [(0.6, 0.4), (0.9, 0.3)])
def test_symmetric_data_do_not_imply_a_constraint(heads, tosses, start):
    custom_fit = emlib.fit(CustomTwoCoins(heads, tosses), start)
    builtin_fit = emlib.fit(emlib.TwoCoins(heads, tosses), start)
    assert_close(emlib.standard_errors(custom_fit), emlib.standard_errors(builtin_fit), 1e-5)
    assert_close(custom_fit.bic, -2 * custom_fit.loglik + 2 * np.log(len(heads)))


def test_undecidable_sum_constraint_must_be_declared():
    model = CustomTwoCoins([980, 990, 20, 10], 1000)
    with pytest.raises(emlib.NoStandardErrors, match="do not show whether θ1, θ2 are free"):
        emlib.standard_errors(emlib.fit(model, (0.6, 0.4)))
    model.constraints = lambda theta: []
    assert_close(emlib.standard_errors(emlib.fit(model, (0.6, 0.4))), (0.985 * 0.015 / 2000) ** 0.5)


def test_entries_that_are_equal_by_coincidence_are_unconstrained():
    model = CustomGaussianMixture([0.0, 1, 2, 10, 11, 12])
    fit = emlib.fit(model, ([0.5, 0.5], [1, 11], [1, 1]))
    _, _, variance_errors = emlib.standard_errors(fit)
    assert_close(variance_errors, 2 / 3 * (2 / 3) ** 0.5, 1e-4)
    assert_close(fit.bic, -2 * fit.loglik + 5 * np.log(6))


def test_shared_variance_stored_twice_counts_once():
    class SharedVariance(CustomGaussianMixture):
        def estimate_variances(self, r, squared_deviations):
            return np.full(2, (r * squared_deviations).sum() / self.n)

    fit = emlib.fit(SharedVariance(WAITING_TIMES), WAITING_TIMES_START)
    _, _, variance_errors = emlib.standard_errors(fit)
    assert_close(variance_errors, 3.18, 0.005)
    assert_close(fit.bic, 2090.4, 0.05)


def test_epsilon_in_the_e_step_does_not_hide_the_sum_constraint():
    class EpsilonInDenominator(CustomGaussianMixture):
        def e_step(self, theta):
            joint = self.compute_joint(theta)
            return joint / (joint.sum(1, keepdims=True) + 1e-10)

    custom_fit = emlib.fit(EpsilonInDenominator(WAITING_TIMES), WAITING_TIMES_START)
    builtin_fit = emlib.fit(GaussianMixture(WAITING_TIMES, 2), WAITING_TIMES_START)
    custom_errors = flatten_theta(emlib.standard_errors(custom_fit))
    builtin_errors = flatten_theta(emlib.standard_errors(builtin_fit))
    assert_close(custom_errors / builtin_errors, 1, 1e-3)
    assert_close(custom_fit.bic, 2 * 1034.00174983 + 5 * np.log(272), 1e-3)


class MaskedCovarianceMixture(CustomMixture):
    """θ holds full covariance matrices, which the M-step multiplies elementwise by `mask`."""

    def __init__(self, x, mask):
        self.x = x
        self.n = len(x)
        self.mask = mask

    def compute_joint(self, theta):
        columns = []
        for weight, mean, covariance in zip(*theta):
            columns.append(weight * stats.multivariate_normal.pdf(self.x, mean, covariance))
        return np.transpose(columns)

    def m_step(self, r):
        covariances = np.array([np.cov(self.x.T, aweights=column, bias=True) for column in r.T])
        return r.mean(0), r.T @ self.x / r.sum(0)[:, None], covariances * self.mask


@pytest.mark.parametrize(
    ("covariance_type", "mask", "bic"),
    [("diag", np.eye(2), 2346.064924), ("full", np.ones((2, 2)), 2322.191743)],
)
def test_symmetric_and_diagonal_matrices_are_detected(covariance_type, mask, bic):
    start = ([0.5, 0.5], [[2, 55], [4.5, 80]], [np.diag([1, 25])] * 2)
    custom_fit = emlib.fit(MaskedCovarianceMixture(FAITHFUL, mask), start)
    builtin_fit = emlib.fit(GaussianMixture(FAITHFUL, 2, covariance_type), start)

    weight_errors, mean_errors, covariance_errors = emlib.standard_errors(custom_fit)
    if covariance_type == "diag":
        covariance_errors = covariance_errors.diagonal(axis1=1, axis2=2)
    custom_errors = flatten_theta([weight_errors, mean_errors, covariance_errors])
    assert_close(custom_errors / flatten_theta(emlib.standard_errors(builtin_fit)), 1, 1e-3)
    assert_close(custom_fit.bic, bic, 1e-5)


def test_entries_held_at_their_start_are_detected():
    class FixedNullComponent(CustomGaussianMixture):
        """The first mean is fixed at 0, and both variances at 1."""

        def m_step(self, r):
            weights, means, _ = super().m_step(r)
            return weights, np.array([0, means[1]]), np.ones(2)

    rng = np.random.default_rng(0)
    model = FixedNullComponent(np.concatenate([rng.normal(size=200), rng.normal(3, 1, 100)]))
    fit = emlib.fit(model, ([0.5, 0.5], [0, 2], [1, 1]))
    assert_close(fit.bic, -2 * fit.loglik + 2 * np.log(300))
    assert_close(emlib.standard_errors(fit), [[0.0347, 0.0347], [0, 0.1364], [0, 0]], 1e-4)


class MultinomialMixture(CustomMixture):
    """θ is (weights, word probabilities), with a row of probabilities for each component."""

    def __init__(self, word_counts):
        self.word_counts = np.array(word_counts)
        self.n = len(word_counts)

    def compute_joint(self, theta):
        weights, p = theta
        return weights * (p ** self.word_counts[:, None]).prod(-1)

    def m_step(self, r):
        expected_counts = r.T @ self.word_counts
        return r.mean(0), expected_counts / expected_counts.sum(1, keepdims=True)


@pytest.mark.parametrize("seed", range(20))
def test_sum_constraints_are_detected_in_rows_that_contain_zeros(seed):
    rng = np.random.default_rng(seed)
    true_p = rng.dirichlet(np.full(6, 0.4), 2)
    model = MultinomialMixture(rng.multinomial(12, true_p[np.arange(20) % 2]))
    fit = emlib.fit(model, ([0.5, 0.5], 0.8 * true_p + 0.2 / 6))
    assert_close(fit.bic, -2 * fit.loglik + 11 * np.log(20))


class FixedVarianceRatio(CustomGaussianMixture):
    """The second variance is four times the first, which emlib does not detect."""

    def estimate_variances(self, r, squared_deviations):
        return np.array([1, 4]) * (r * squared_deviations / [1, 4]).sum() / self.n


VARIANCE_RATIO_START = ([0.5, 0.5], [55, 80], [10, 40])


def test_undetected_linear_constraint_must_be_declared():
    model = FixedVarianceRatio(WAITING_TIMES)
    fit = fit_expecting_warning(DECLARE_CONSTRAINTS_PATTERN, model, VARIANCE_RATIO_START)
    with pytest.raises(ValueError, match=DECLARE_CONSTRAINTS_PATTERN):
        _ = fit.bic
    with pytest.raises(ValueError, match=DECLARE_CONSTRAINTS_PATTERN):
        emlib.standard_errors(fit)


def test_declared_constraint_matches_an_unconstrained_parameterization():
    class DeclaredRatio(FixedVarianceRatio):
        def constraints(self, theta):
            weights, _, variances = theta
            return [sum(weights) - 1, variances[1] - 4 * variances[0]]

    class FreeEntriesOnly(FixedVarianceRatio):
        def compute_joint(self, theta):
            weight, means, variance = theta
            return super().compute_joint(([weight, 1 - weight], means, [variance, 4 * variance]))

        def m_step(self, r):
            weights, means, variances = super().m_step(r)
            return weights[0], means, variances[0]

    declared_fit = emlib.fit(DeclaredRatio(WAITING_TIMES), VARIANCE_RATIO_START)
    free_fit = emlib.fit(FreeEntriesOnly(WAITING_TIMES), (0.5, [55, 80], 10))
    weight_error, mean_errors, variance_error = emlib.standard_errors(free_fit)
    expected = [[weight_error, weight_error], mean_errors, [variance_error, 4 * variance_error]]
    assert_close(emlib.standard_errors(declared_fit), expected, 1e-4)
    assert_close(declared_fit.bic, -2 * free_fit.loglik + 4 * np.log(272), 1e-5)


def test_nonlinear_constraint_must_be_declared():
    class RedundantGaussian(CustomGaussianMixture):
        """One Gaussian, whose θ is (mean, variance, standard deviation)."""

        def compute_joint(self, theta):
            mean, _, sd = theta
            return stats.norm.pdf(self.x, mean, sd)

        def m_step(self, r):
            return self.x.mean(), self.x.var(), self.x.std()

    class DeclaredGaussian(RedundantGaussian):
        def constraints(self, theta):
            _, variance, sd = theta
            return [variance - sd**2]

    start = (70, 100, 10)
    with pytest.raises(ValueError, match=DECLARE_CONSTRAINTS_PATTERN):
        _ = emlib.fit(RedundantGaussian(WAITING_TIMES), start).bic

    sd = WAITING_TIMES.std()
    n = len(WAITING_TIMES)
    errors = emlib.standard_errors(emlib.fit(DeclaredGaussian(WAITING_TIMES), start))
    assert_close(errors, [sd / n**0.5, sd**2 * (2 / n) ** 0.5, sd / (2 * n) ** 0.5], 1e-3)


def test_violated_declared_constraint_is_reported():
    model = CustomTwoCoins([5, 9, 8, 4, 7], 10)
    model.constraints = lambda theta: [sum(theta) - 1]
    fit = fit_expecting_warning("violates constraint number 1", model, (0.6, 0.5))
    with pytest.raises(ValueError, match="violates"):
        _ = fit.bic


def test_correct_steps_issue_no_warning():
    """An EMWarning is an error in every test."""
    assert_close(emlib.fit(BloodGroups(), UNIFORM_START).theta[0], 0.2136, 5e-5)


@pytest.mark.parametrize(
    ("attribute", "wrong_value"), [("heterozygote_factor", 1), ("allele_count", 521)]
)
def test_wrong_step_that_increases_loglik_is_reported(attribute, wrong_value):
    model = BloodGroups()
    setattr(model, attribute, wrong_value)
    fit = fit_expecting_warning("not at a maximum of loglik", model, UNIFORM_START)
    with pytest.raises(emlib.NoStandardErrors, match="not at a maximum"):
        emlib.standard_errors(fit)
    with pytest.warns(emlib.EMWarning, match="not at a maximum of loglik"):
        emlib.sweep(model, [UNIFORM_START] * 2)


def test_stochastic_e_step_takes_max_iter_steps_when_tol_is_zero():
    rng = np.random.default_rng(0)

    class MonteCarloTwoCoins(CustomTwoCoins):
        def e_step(self, theta):
            return rng.binomial(20, super().e_step(theta)) / 20

    fit = emlib.fit(MonteCarloTwoCoins([5, 9, 8, 4, 7], 10), (0.6, 0.5), tol=0, max_iter=50)
    assert fit.iterations == 50
    assert (np.diff(fit.logliks) < 0).any()


def test_entry_fixed_at_a_boundary_start_is_reported_and_counted_in_bic():
    class CustomPoissonMixture(CustomGaussianMixture):
        def compute_joint(self, theta):
            weights, rates = theta
            return np.array(weights) * stats.poisson.pmf(self.x, rates)

        def m_step(self, r):
            weights, means, _ = super().m_step(r)
            return weights, means

    frequencies = [60, 11, 13, 9, 5, 2]
    builtin_model = emlib.PoissonMixture(range(6), 2, frequencies)
    custom_model = CustomPoissonMixture(np.repeat(range(6), frequencies))
    pattern = r"\[1\] started at 0, and EM cannot move it .* BIC still counts"
    for model in (builtin_model, custom_model):
        fit = fit_expecting_warning(pattern, model, ([0.5, 0.5], [0, 2]))
        assert_close(fit.bic, -2 * fit.loglik + 3 * np.log(100))
