"""A fit survives pickling, with the type and value of its θ."""

import pickle

import numpy as np
import pandas as pd
import pytest

import emlib
from emlib import datasets
from tests.support.assertions import assert_close, fit_ignoring_warnings, flatten_theta
from tests.support.custom_models import BloodGroups


class CensoredLifetimes:
    """The example in docs/reference.md. θ is the mean lifetime, whose estimate is 32 / 3."""

    def e_step(self, mean):
        return 12 + 2 * (10 + mean)

    def m_step(self, total):
        return total / 5

    def loglik(self, mean):
        return np.sum(-3 * np.log(mean) - 32 / mean)


def copy_by_pickling(fit):
    return pickle.loads(pickle.dumps(fit))


@pytest.mark.parametrize("start", [1.0, np.ones(1)])
def test_pickled_custom_fit_keeps_the_type_of_its_start(start):
    copy = copy_by_pickling(emlib.fit(CensoredLifetimes(), start))
    assert type(copy.theta) is type(start)
    assert_close(copy.theta, 32 / 3, 1e-6)


def test_fit_of_a_named_series_can_be_pickled():
    fit = fit_ignoring_warnings(emlib.PoissonMixture(pd.Series([1, 2, 9], name="x"), 2))
    assert_close(flatten_theta(copy_by_pickling(fit).theta), flatten_theta(fit.theta))


@pytest.mark.parametrize(
    ("model", "start"),
    [
        (BloodGroups(), np.full(3, 1 / 3)),
        (emlib.GaussianMixture(datasets.faithful()[:, 1], 2), ([0.5, 0.5], [55, 80], [25, 25])),
    ],
    ids=["custom", "built-in"],
)
def test_pickled_fit_has_identical_theta(model, start):
    fit = emlib.fit(model, start)
    copy = copy_by_pickling(fit)
    assert type(copy.theta) is type(fit.theta)
    assert (flatten_theta(copy.theta) == flatten_theta(fit.theta)).all()
