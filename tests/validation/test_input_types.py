"""Models accept any container and dtype, and share no memory with their input or their results."""

import numpy as np
import pandas as pd
import pytest

import emlib
from emlib import BinomialMixture, GaussianMixture, PoissonMixture
from tests.support.assertions import assert_close, flatten_theta

VALUES = np.array([0, 1, 2, 10, 11, 12])


def create_read_only_array(x):
    array = x.astype(float)
    array.flags.writeable = False
    return array


CONVERTERS = {
    "array": np.copy,
    "list": list,
    "tuple": tuple,
    "read-only array": create_read_only_array,
    "Series": pd.Series,
    "DataFrame": pd.DataFrame,
    "column vector": lambda x: x[:, None],
    "nullable Series": lambda x: pd.Series(x, dtype="Int64"),
    "uint8 array": np.uint8,
}


@pytest.mark.parametrize("input_type", CONVERTERS)
@pytest.mark.parametrize(
    ("create_model", "start", "expected_theta"),
    [
        (
            lambda x: GaussianMixture(x, 2),
            ([0.5, 0.5], (1, 11), [1, 1]),
            [0.5, 0.5, 1, 11, 2 / 3, 2 / 3],
        ),
        (lambda x: PoissonMixture(x, 1), ([1], [3]), [1, 6]),
        (lambda x: BinomialMixture(x, 250, 1), ([1], [0.5]), [1, 6 / 250]),
        (emlib.MissingNormal, (0, 1), [6, 77 / 3]),
    ],
    ids=["GaussianMixture", "PoissonMixture", "BinomialMixture", "MissingNormal"],
)
def test_input_type_does_not_change_the_estimate(input_type, create_model, start, expected_theta):
    x = CONVERTERS[input_type](VALUES.copy())
    assert_close(flatten_theta(emlib.fit(create_model(x), start).theta), expected_theta)
    assert (np.ravel(x) == VALUES).all()


def test_mutating_the_input_or_theta_does_not_change_the_fit():
    x = VALUES.astype(float)
    model = GaussianMixture(x, 2)
    x[:] = 0
    fit = emlib.fit(model)
    fit.theta.means[:] = 0
    assert_close(fit.theta.means, [1, 11])


def test_coin_hmm_accepts_a_series_of_letters():
    assert emlib.CoinHMM(pd.Series(list("HTt正")), 1).x.tolist() == [1, 0, 0, 1]
