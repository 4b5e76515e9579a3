"""Independent implementations of EM, each run from a given start."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from stepmix import StepMix


def _fit_ignoring_convergence_warnings(estimator, x):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return estimator.fit(x)


def fit_sklearn_mixture(x, start, step_count, covariance_type="full", tol=0):
    """Return the fitted estimator. With tol=0, it takes exactly `step_count` steps."""
    weights, means, covariances = map(np.asarray, start)
    if covariance_type in ("full", "tied"):
        precisions = np.linalg.inv(covariances)
    else:
        precisions = 1 / covariances
    estimator = GaussianMixture(
        len(weights),
        covariance_type=covariance_type,
        tol=tol,
        reg_covar=0,
        max_iter=step_count,
        weights_init=weights,
        means_init=means,
        precisions_init=precisions,
    )
    return _fit_ignoring_convergence_warnings(estimator, x)


def compute_sklearn_loglik(x, start, max_iter, covariance_type="full"):
    """Return the log-likelihood that scikit-learn reaches from `start` within `max_iter` steps.

    It stops early only when a step changes the mean log-likelihood by no more than rounding error.
    """
    return len(x) * fit_sklearn_mixture(x, start, max_iter, covariance_type, tol=1e-14).score(x)


def fit_stepmix(x, start, step_count):
    """Return the fitted probabilities. StepMix accepts no start, so a subclass sets it."""
    weights, p = start

    class StepMixWithStart(StepMix):
        def _initialize_parameters(self, data, random_state):
            super()._initialize_parameters(data, random_state)
            self.weights_ = weights.copy()
            self._mm.parameters["pis"] = p.copy()

    estimator = StepMixWithStart(
        len(weights),
        measurement="binary",
        max_iter=step_count,
        abs_tol=0,
        rel_tol=0,
        progress_bar=0,
    )
    _fit_ignoring_convergence_warnings(estimator, x)
    return estimator.get_parameters()["measurement"]["pis"]


def fit_hmmlearn(x, start, step_count, is_bernoulli, implementation="scaling"):
    """Return the fitted HMM, with Bernoulli emissions or else Poisson emissions."""
    from hmmlearn.hmm import CategoricalHMM, PoissonHMM  # optional: no wheel for Python 3.14

    initial, transitions, emission_means = (np.array(field, dtype=float) for field in start)
    estimator_class = CategoricalHMM if is_bernoulli else PoissonHMM
    estimator = estimator_class(
        len(initial), n_iter=step_count, tol=-np.inf, init_params="", implementation=implementation
    )
    estimator.startprob_ = initial
    estimator.transmat_ = transitions
    if is_bernoulli:
        estimator.emissionprob_ = np.column_stack([1 - emission_means, emission_means])
    else:
        estimator.lambdas_ = emission_means[:, None]
    return estimator.fit(np.reshape(x, (-1, 1)))
