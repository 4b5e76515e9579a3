"""A fit follows the model as it is, and leaves a user's object as a plain loop would."""

import copy
import pickle
import threading
import types
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import optimize, stats

import emlib
from emlib import datasets
from tests.support.assertions import assert_close, flatten_theta

WAITS = datasets.faithful()[:, 1]
START = [0.5, 0.5], [55, 80], [25, 25]
MODELS = {
    "two coins": lambda: emlib.TwoCoins([5, 9, 8, 4, 7], 10),
    "three coins": lambda: emlib.ThreeCoins(datasets.three_coins()),
    "binomial": lambda: emlib.BinomialMixture(datasets.carcinoma(), 1, 2),
    "poisson": lambda: emlib.PoissonMixture([1, 1, 1, 9, 9, 9], 2),
    "gaussian": lambda: emlib.GaussianMixture(datasets.faithful(), 2),
    "missing": lambda: emlib.MissingNormal(datasets.murray()),
    "hmm": lambda: emlib.PoissonHMM(datasets.earthquakes()[1], 2),
    "linkage": lambda: emlib.Linkage(datasets.linkage()),
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    "duplicate", [lambda model: model, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_data_cannot_be_edited_after_construction(name, duplicate):
    model = duplicate(MODELS[name]())
    arrays = [key for key, value in vars(model).items() if isinstance(value, np.ndarray)]
    public_arrays = [key for key in arrays if not key.startswith("_")]
    assert public_arrays
    for attribute in public_arrays:
        with pytest.raises(ValueError, match="read-only"):
            getattr(model, attribute)[0] = 3
    for attribute in public_arrays:
        with pytest.raises(AttributeError, match=f"{attribute} is read-only.*make a new model"):
            setattr(model, attribute, getattr(model, attribute) + 1)


def test_the_callers_arrays_stay_writeable_and_independent():
    x = np.array([1.0, 1, 1, 9, 9, 9])
    counts = np.ones(6)
    model = emlib.PoissonMixture(x, 1, counts)
    x[:] = 0
    counts[:3] = 100
    assert_close(emlib.fit(model).theta.rates, 5)


class Tempered(emlib.GaussianMixture):
    """Deterministic annealing: each term of the joint is raised to the power ½."""

    def log_joint(self, theta):
        return super().log_joint(theta) / 2


def compute_tempered_loglik(weight, mean_1, mean_2, variance_1, variance_2):
    densities = stats.norm.pdf(WAITS[:, None], [mean_1, mean_2], np.sqrt([variance_1, variance_2]))
    return np.log(np.sqrt(densities * [weight, 1 - weight]).sum(1)).sum()


def test_fit_maximises_a_subclasss_own_log_joint():
    direct = optimize.minimize(
        lambda x: -compute_tempered_loglik(*x),
        [0.4, 55, 80, 40, 40],
        method="Nelder-Mead",
        options={"xatol": 1e-7, "fatol": 1e-11, "maxfev": 20_000},
    )
    model = Tempered(WAITS, 2)
    fit = emlib.fit(model, START)
    assert_close([fit.loglik, model.loglik(fit.theta)], -direct.fun, 1e-6)
    assert_close(fit.theta.means, direct.x[1:3], 1e-3)
    assert_close(fit.responsibilities(), model.e_step(fit.theta))
    assert_close(fit.bic, 2 * direct.fun + 5 * np.log(272), 1e-5)
    assert_close(emlib.sweep(model, [START] * 2).loglik, -direct.fun, 1e-6)
    with pytest.raises(ValueError, match="needs a start"):
        emlib.fit(model)


@pytest.mark.parametrize("on_instance", [False, True])
def test_two_coins_follow_an_overridden_log_joint(on_instance):
    """Picking coin A three times in four is one step of a binomial mixture with those weights."""

    def compute_log_joint(self, theta):
        return np.log([0.75, 0.25]) + stats.binom.logpmf(self.heads[:, None], 10, theta)

    if on_instance:
        model = emlib.TwoCoins([5, 9, 8, 4, 7], 10)
        model.log_joint = lambda theta: compute_log_joint(model, theta)
    else:
        model = type("Biased", (emlib.TwoCoins,), {"log_joint": compute_log_joint})(
            [5, 9, 8, 4, 7], 10
        )
    joint = np.exp(compute_log_joint(model, (0.6, 0.5)))
    r = joint / joint.sum(1, keepdims=True)
    fit = emlib.fit(model, (0.6, 0.5), max_iter=1, tol=0)
    assert_close(fit.theta, model.heads @ r / (10 * r.sum(0)))
    assert_close(fit.logliks[0], np.log(joint.sum(1)).sum())


def test_a_subclass_that_overrides_no_step_keeps_the_search():
    class Geyser(emlib.GaussianMixture):
        def __init__(self):
            super().__init__(WAITS, 2)
            self.source = "Old Faithful"
            self.k = 2

    assert_close(emlib.fit(Geyser()).loglik, -1034.00174983)


class GaussianTheta(NamedTuple):
    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray


class StatefulGaussians:
    """It keeps its responsibilities in place, and a trace of every θ that it is given."""

    def __init__(self):
        self.n = len(WAITS)
        self.r = np.zeros((self.n, 2))
        self.trace = []

    def compute_joint(self, theta):
        weights, means, variances = theta
        return weights * stats.norm.pdf(WAITS[:, None], means, np.sqrt(variances))

    def e_step(self, theta):
        self.trace.append(flatten_theta(theta))
        joint = self.compute_joint(theta)
        self.r[:] = joint / joint.sum(1, keepdims=True)

    def m_step(self, _):
        sizes = self.r.sum(0)
        means = WAITS @ self.r / sizes
        variances = (self.r * (WAITS[:, None] - means) ** 2).sum(0) / sizes
        return GaussianTheta(sizes / self.n, means, variances)

    def loglik(self, theta):
        self.last_loglik = np.log(self.compute_joint(theta).sum(1)).sum()
        return self.last_loglik


@pytest.mark.parametrize("is_copyable", [True, False])
def test_probes_leave_a_users_object_in_its_fitted_state(is_copyable):
    model = StatefulGaussians()
    if not is_copyable:
        model.lock = threading.Lock()
    fit = emlib.fit(model, START)
    assert_close(fit.bic, 2 * 1034.00174983 + 5 * np.log(272), 1e-5)
    assert 0 < emlib.rate(fit) < 1
    assert emlib.standard_errors(fit).means.min() > 0
    assert_close(model.r.mean(0), [0.36088607, 0.63911393], 1e-6)
    assert_close(model.last_loglik, -1034.00174983)
    path = [flatten_theta(theta) for theta in fit.path]
    assert len(model.trace) == len(path) + 1  # the last step confirms convergence
    assert_close(model.trace[:-1], path)


def test_an_explorer_leaves_a_users_object_in_its_fitted_state():
    model = StatefulGaussians()
    emlib.fit(model, START)
    emlib.explore(model).set(**{"means[1]": 90, "means[2]": 50})  # which swaps the labels
    assert_close(model.r.mean(0), [0.36088607, 0.63911393], 1e-6)


def test_state_in_a_closure_ends_at_the_estimate():
    inner = StatefulGaussians()
    methods = {name: getattr(inner, name) for name in ("e_step", "m_step", "loglik", "n")}
    fit = emlib.fit(types.SimpleNamespace(**methods), START)
    assert_close(fit.bic, 2 * 1034.00174983 + 5 * np.log(272), 1e-5)
    assert_close(inner.r.mean(0), [0.36088607, 0.63911393], 1e-6)


def test_a_module_or_an_object_with_slots_can_be_a_model():
    class Slotted:
        __slots__ = ("calls", "last_theta")
        m_step = Halving.m_step
        loglik = Halving.loglik

        def e_step(self, theta):
            self.calls.append(theta)
            self.last_theta = theta
            return theta

    module = types.ModuleType("halving")
    vars(module).update({name: getattr(Halving(), name) for name in ("e_step", "m_step", "loglik")})
    assert_close(emlib.rate(emlib.fit(module, 8.0)), 0.5)
    model = Slotted()
    model.calls = []
    fit = emlib.fit(model, 8.0)
    assert_close(emlib.rate(fit), 0.5)
    assert model.calls == [*fit.path, model.last_theta]


def test_probes_neither_duplicate_nor_close_a_models_resources(tmp_path):
    class Logging(Halving):
        def __del__(self):
            self.file.close()

    model = Logging()
    model.file = (tmp_path / "log.txt").open("w")
    model.figure = plt.figure()
    figure_numbers = plt.get_fignums()
    emlib.rate(emlib.fit(model, [8.0, 4]))
    assert plt.get_fignums() == figure_numbers
    assert not model.file.closed
    plt.close(model.figure)


def test_responsibilities_of_a_fit_follow_an_overridden_e_step():
    class FirstSetKnown(emlib.TwoCoins):
        def e_step(self, theta):
            return np.vstack([[1, 0], super().e_step(theta)[1:]])

    fit = emlib.fit(FirstSetKnown([5, 9, 8, 4, 7], 10), (0.6, 0.5), max_iter=2, tol=0)
    assert fit.responsibilities()[0].tolist() == [1, 0]
    with pytest.raises(TypeError, match="no step overridden"):
        fit.log_density()


def test_history_keeps_a_users_named_tuple():
    fit = emlib.fit(StatefulGaussians(), START)
    assert isinstance(fit.history, GaussianTheta)
    assert_close(fit.history.means[[0, -1]], [[55, 80], [54.61485614, 80.09106940]], 1e-5)


class Halving:
    def e_step(self, theta):
        return theta

    def m_step(self, expected):
        return [value / 2 for value in expected] if isinstance(expected, list) else expected / 2

    def loglik(self, theta):
        return -np.sum(np.square(theta))


@pytest.mark.parametrize(
    ("start", "history_type", "expected"),
    [
        (8.0, np.ndarray, [8, 4, 2]),
        (np.array([8.0, 4]), np.ndarray, [[8, 4], [4, 2], [2, 1]]),
        ([8.0, 4], list, [[8, 4, 2], [4, 2, 1]]),
    ],
)
def test_history_has_the_form_of_theta(start, history_type, expected):
    history = emlib.fit(Halving(), start, max_iter=2, tol=0).history
    assert isinstance(history, history_type)
    assert np.array_equal(history, expected)
