"""`prior=`, against plain loops written from the reference's formulas, and against SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn.datasets import load_sample_image

import emlib
from emlib import datasets
from tests.support.assertions import assert_close, fit_fixed_steps, fit_ignoring_warnings
from tests.support.problems import COVARIANCE_TYPES

FAITHFUL = datasets.faithful()

# With no prior, EM from this start collapses onto the value 10.
COLLAPSING_DATA = [0, 1, 2, 3, 10]
COLLAPSING_START = ([0.5, 0.5], [1, 7], [9, 9])


def compute_log_posteriors(fit):
    """Return loglik + log_prior at each iteration."""
    return fit.logliks + fit.model.log_prior(fit.history)


@pytest.mark.parametrize("c", [0.01, 2, 50])
def test_binomial_prior_matches_a_plain_loop(c):
    x = np.array(datasets.carcinoma(), dtype=float)
    x[::5, 2] = np.nan
    start = (np.array([0.3, 0.7]), np.random.default_rng(0).uniform(0.2, 0.8, (2, 7)))

    def compute_joint(weights, p):
        return weights * np.nanprod(stats.bernoulli.pmf(x[:, None], p), -1)

    weights, p = start
    for _ in range(12):
        joint = compute_joint(weights, p)
        r = joint / joint.sum(1, keepdims=True)
        weights = r.mean(0)
        p = (r.T @ (x == 1) + c) / (r.T @ ~np.isnan(x) + 2 * c)

    fit = fit_fixed_steps(emlib.BinomialMixture(x, 1, 2, prior=c), start, 12)
    assert_close(fit.theta.weights, weights)
    assert_close(fit.theta.p, p)
    assert_close(fit.loglik, np.log(compute_joint(weights, p).sum(1)).sum())
    assert_close(fit.model.log_prior(fit.theta), c * np.log(p * (1 - p)).sum())


def compute_psi(x, k):
    """Return the prior's diagonal scale matrix Ψ, as docs/reference.md defines it."""
    variances = []
    for column in x.T:
        values = np.unique(column)
        variances.append((len(values) * np.median(np.diff(values))) ** 2 / 12)
    return np.diag(variances) / k ** (2 / x.shape[1])


def compute_map_step(x, theta, covariance_type, c, psi):
    """Take one EM step with a prior. θ holds a full matrix for each component."""
    weights, means, covariances = theta
    k = len(weights)
    n, d = x.shape
    densities = [stats.multivariate_normal(means[j], covariances[j]).pdf(x) for j in range(k)]
    joint = np.transpose(densities) * weights
    r = joint / joint.sum(1, keepdims=True)

    sizes = r.sum(0)
    means = r.T @ x / sizes[:, None]
    scatters = [(x - means[j]).T * r[:, j] @ (x - means[j]) for j in range(k)]
    covariances = [(scatters[j] + c * psi) / (sizes[j] + c) for j in range(k)]
    if covariance_type == "tied":
        covariances = [(sum(scatters) + c * psi) / (n + c)] * k
    elif covariance_type == "diag":
        covariances = [covariance * np.eye(d) for covariance in covariances]
    elif covariance_type == "spherical":
        covariances = [np.trace(covariance) / d * np.eye(d) for covariance in covariances]
    return sizes / n, means, covariances


@pytest.mark.parametrize("covariance_type", COVARIANCE_TYPES)
def test_gaussian_prior_matches_a_plain_loop(covariance_type):
    c = 3
    psi = compute_psi(FAITHFUL, k=2)
    start = ([0.5, 0.5], [[2, 55], [4.5, 80]], [9 * np.eye(2)] * 2)
    theta = start
    for _ in range(6):
        theta = compute_map_step(FAITHFUL, theta, covariance_type, c, psi)
    _, means, covariances = theta
    distinct_covariances = covariances[:1] if covariance_type == "tied" else covariances
    penalty = 0
    for covariance in distinct_covariances:
        penalty += np.log(np.linalg.det(covariance)) + np.trace(psi @ np.linalg.inv(covariance))

    model = emlib.GaussianMixture(FAITHFUL, 2, covariance_type, prior=c)
    fit = fit_fixed_steps(model, start, 6)

    assert_close(fit.theta.means, means)
    assert_close(fit.loglik, emlib.GaussianMixture(FAITHFUL, 2, covariance_type).loglik(theta))
    assert_close(model.log_prior(fit.theta), -c / 2 * penalty)
    assert_close(model.m_step(model.e_step(start)).covariances, fit.path[1].covariances)


@pytest.mark.parametrize(
    "options",
    [{"start": COLLAPSING_START}, {"start": COLLAPSING_START, "accelerate": True}, {}],
    ids=["plain", "accelerated", "no start"],
)
def test_prior_prevents_collapse_and_reaches_the_posterior_mode(options):
    psi = 25 / 12 / 4

    def compute_negative_log_posterior(vector):
        weights = np.array([vector[0], 1 - vector[0]])
        means = vector[1:3]
        log_variances = vector[3:]
        variances = np.exp(log_variances)
        densities = stats.norm.pdf(np.array(COLLAPSING_DATA)[:, None], means, variances**0.5)
        return (log_variances + psi / variances).sum() / 2 - np.log(densities @ weights).sum()

    mode = optimize.minimize(
        compute_negative_log_posterior, [0.7, 1, 9.9, 0, -1], method="Nelder-Mead", tol=1e-10
    ).x
    fit = emlib.fit(emlib.GaussianMixture(COLLAPSING_DATA, 2, prior=1), **options)
    weights, means, variances = fit.theta
    assert_close([weights[0], *means, *np.log(variances)], mode, 1e-4)
    assert fit.converged
    assert "prior=1" in fit.message


def test_run_continues_when_the_prior_lowers_the_likelihood():
    model = emlib.BinomialMixture([10, 10, 4, 5, 3], 10, 2, prior=2)
    start = ([0.4, 0.6], [1, 0.4])
    fit = emlib.fit(model, start)
    assert fit.loglik < fit.logliks[0] - 1
    assert (np.diff(compute_log_posteriors(fit)) > -1e-12).all()
    assert_close(emlib.fit(model, start, accelerate=True).theta, fit.theta, 1e-7)
    assert_close(emlib.sweep(model, [start] * 3).loglik, [fit.loglik] * 3)

    limit = fit_fixed_steps(model, start, 99).theta.p
    errors = np.abs(fit_fixed_steps(model, start, 5).history.p - limit).max(1)
    assert emlib.rate(fit) == pytest.approx(errors[-1] / errors[-2], rel=0.02)


@given(st.integers(0, 999), st.sampled_from([1e-9, 0.1, 30]), st.booleans(), st.booleans())
def test_log_posterior_never_decreases(seed, c, is_gaussian, accelerate):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 3, (12, 3))
    r = rng.dirichlet([1, 1, 1], 12)
    if is_gaussian:
        model = emlib.GaussianMixture(x, 3, rng.choice(COVARIANCE_TYPES), prior=max(c, 1e-3))
    else:
        model = emlib.BinomialMixture(x, 2, 3, prior=c)
    fit = fit_ignoring_warnings(model, model.m_step(r), max_iter=60, accelerate=accelerate)
    log_posteriors = compute_log_posteriors(fit)
    assert np.isfinite(log_posteriors).all()
    assert (np.diff(log_posteriors) > -1e-9).all()


def test_prior_is_invariant_to_units_and_to_merging_rows():
    fit = emlib.fit(emlib.GaussianMixture(FAITHFUL, 2, prior=5))
    rescaled_fit = emlib.fit(emlib.GaussianMixture(FAITHFUL * [60, 1e-3] + 7, 2, prior=5))
    assert_close(rescaled_fit.responsibilities(), fit.responsibilities(), 1e-6)

    rows, counts = np.unique(FAITHFUL, axis=0, return_counts=True)
    for scale in (1, 1e-3):
        merged_model = emlib.GaussianMixture(rows, 2, counts=counts * scale, prior=5 * scale)
        assert_close(emlib.fit(merged_model).theta.covariances, fit.theta.covariances, 1e-5)


@pytest.mark.parametrize("distant_rows", ["outlier", "shifted copy"])
def test_distant_rows_do_not_inflate_the_prior_variance(distant_rows):
    x = np.random.default_rng(0).normal(np.repeat([0, 6], [60, 40]))
    if distant_rows == "outlier":
        model = emlib.GaussianMixture(np.append(x, 9999), 3, prior=1)
    else:
        model = emlib.GaussianMixture(np.append(x, x + 100), 4, prior=1)
    theta = fit_ignoring_warnings(model).theta
    assert_close(theta.means[:2], [0, 6], 0.3)
    assert_close(theta.covariances[:2], [1, 1], 0.3)


def load_pixels_with_white_patch():
    photograph = load_sample_image("china.jpg")[::3, ::3].copy()
    photograph[:40, :60] = 255
    return photograph.reshape(-1, 3)


def test_prior_prevents_collapse_on_saturated_pixels():
    pixels = load_pixels_with_white_patch()
    fit = emlib.fit(emlib.GaussianMixture(pixels, 6, prior=1))
    assert fit.converged
    assert_close(fit.theta.means[-1], [255] * 3, 0.2)
    assert_close(fit.theta.weights[-1], (pixels == 255).all(1).mean(), 5e-3)


def test_collinear_columns_are_rejected_despite_a_prior():
    """On grayscale pixels, a prior would merge the components."""
    gray_pixels = load_pixels_with_white_patch()[:, [0, 0, 0]]
    with pytest.raises(ValueError, match="collinear"):
        emlib.GaussianMixture(gray_pixels, 2, prior=1)


def test_bic_standard_errors_and_compare_reject_a_prior():
    model = emlib.GaussianMixture(FAITHFUL, 2, prior=1)
    fit = emlib.fit(model)
    with pytest.raises(ValueError, match="has a prior"):
        _ = fit.bic
    with pytest.raises(ValueError, match="has a prior"):
        emlib.standard_errors(fit)
    with pytest.raises(ValueError, match="has a prior"):
        emlib.compare(lambda k: model, [2])


def test_explorer_plots_the_log_posterior():
    explorer = emlib.explore(emlib.fit(emlib.GaussianMixture(FAITHFUL, 2, prior=1)))
    assert "log prior" in explorer.canvas.caption
    assert (np.diff(explorer.canvas.points_by_mark["loglik"][:, 1]) > -1e-9).all()


@pytest.mark.parametrize("prior", [-1, np.nan, np.inf, "1", [1, 1], None])
def test_invalid_prior_is_rejected(prior):
    with pytest.raises(ValueError, match="prior must be one number"):
        emlib.GaussianMixture(COLLAPSING_DATA, 2, prior=prior)
    with pytest.raises(ValueError, match="prior must be one number"):
        emlib.BinomialMixture(COLLAPSING_DATA, 10, 2, prior=prior)
