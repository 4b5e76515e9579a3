"""`fit` with no start is reproducible, and handles very slow convergence."""

import numpy as np
from scipy import optimize, stats

import emlib
from emlib import datasets
from tests.support.assertions import (
    assert_close,
    fit_expecting_warning,
    fit_ignoring_warnings,
    flatten_theta,
)

# The number of insurance policies with 0 to 7 claims (Thyrion, 1961). With three Poisson
# components, EM's rate is about 0.999999.
POLICY_COUNTS = np.array([7840, 1317, 239, 42, 14, 4, 4, 1])
CLAIMS = np.arange(8)


def test_search_reaches_the_maximum_of_a_slowly_converging_problem():
    """Rounding error decides whether the stopping test passes within the default max_iter.

    The estimate is at the maximum in either case, so this test is of the estimate alone.
    """

    def unpack_theta(vector):
        return np.array([vector[0], vector[1], 1 - vector[0] - vector[1]]), np.abs(vector[2:])

    def compute_negative_loglik(vector):
        weights, rates = unpack_theta(vector)
        return -POLICY_COUNTS @ np.log(np.abs(stats.poisson.pmf(CLAIMS[:, None], rates) @ weights))

    optimum = optimize.minimize(
        compute_negative_loglik,
        [0.4, 0.58, 0.01, 0.3, 2.5],
        method="Nelder-Mead",
        options={"xatol": 1e-8, "fatol": 1e-10, "maxfev": 20_000},
    )
    fit = fit_ignoring_warnings(emlib.PoissonMixture(CLAIMS, 3, POLICY_COUNTS))
    assert_close(fit.loglik, -optimum.fun, 1e-6)
    assert_close(fit.theta, unpack_theta(optimum.x), 1e-3)


def test_search_reports_nonconvergence_when_max_iter_is_far_too_small():
    """The final run needs about 9,000 accelerated steps."""
    model = emlib.PoissonMixture(CLAIMS, 3, POLICY_COUNTS)
    fit = fit_expecting_warning("still moving", model, max_iter=20)
    assert not fit.converged


def test_search_is_deterministic_and_sorts_its_components():
    model = emlib.GaussianMixture(datasets.faithful(), 3)
    theta = emlib.fit(model, seed=0).theta
    same_seed_theta = emlib.fit(model, seed=0).theta
    other_seed_theta = emlib.fit(model, seed=1).theta
    assert (flatten_theta(theta) == flatten_theta(same_seed_theta)).all()
    assert_close(flatten_theta(theta), flatten_theta(other_seed_theta), 1e-4)
    assert (np.diff(theta.means[:, 0]) > 0).all()
