"""The public steps of the built-in models."""

import numpy as np
import pytest
from hypothesis import given

import emlib
from tests.support.assertions import (
    assert_close,
    fit_fixed_steps,
    fit_ignoring_warnings,
    flatten_theta,
)
from tests.support.problems import MODEL_KINDS, SEEDS, create_problem

COINS = emlib.TwoCoins([5, 9, 8, 4, 7], 10)
PUBLISHED_R = [0.44914893, 0.80498552, 0.73346716, 0.35215613, 0.64721512]


@pytest.mark.parametrize("container", [tuple, list, np.array])
def test_e_step_keeps_the_order_of_the_data(container):
    expected = np.transpose([PUBLISHED_R, np.subtract(1, PUBLISHED_R)])
    assert_close(COINS.e_step(container([0.6, 0.5])), expected)


@pytest.mark.parametrize("r", [PUBLISHED_R, [[r, 1 - r] for r in PUBLISHED_R]])
def test_m_step_accepts_one_column_or_both(r):
    assert_close(COINS.m_step(r), [0.71301224, 0.58133931])


def test_m_step_on_known_labels_is_counting():
    assert COINS.m_step([False, True, True, False, True]) == (24 / 30, 9 / 20)


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("a = 1.2", lambda: COINS.e_step((1.2, 0.5))),
        ("cannot produce the data", lambda: COINS.e_step((0, 1))),
        (r"shape \(5,\)", lambda: COINS.m_step([0.5, 0.5])),
        ("Row 1 of r sums to 1.5", lambda: COINS.m_step([1.5, 0, 0, 0, 0])),
        ("b would be 0/0", lambda: COINS.m_step([1] * 5)),
    ],
)
def test_steps_name_an_invalid_argument(message, call):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("method", ["e_step", "m_step", "loglik", "log_joint", "log_prior"])
def test_steps_reject_an_unknown_keyword_and_an_unbracketed_theta(method):
    with pytest.raises(TypeError, match="banana"):
        getattr(COINS, method)(banana=(0.6, 0.5))
    with pytest.raises(TypeError, match="Put θ in brackets"):
        getattr(COINS, method)(0.6, 0.5)


def test_steps_accept_their_documented_keywords():
    assert_close(COINS.m_step(expected=COINS.e_step(theta=(0.6, 0.5))), [0.71301224, 0.58133931])
    assert_close(COINS.loglik(theta=(0.6, 0.5)), -11.32058658)


def test_sweep_reads_a_list_of_starts():
    starts = [(0.6, 0.5), (0.3, 0.3), (0.5, 0.6)]
    expected = [0.79678907, 0.66, 0.51958312]
    for count in (1, 2, 3):
        assert_close(emlib.sweep(COINS, starts[:count]).theta.a, expected[:count])
    assert_close(emlib.sweep(COINS, zip([0.6, 0.3], [0.5, 0.3])).theta.a, expected[:2])
    with pytest.raises(ValueError, match="could be 2 starts, or the 2 fields"):
        emlib.sweep(COINS, [[0.6, 0.5], [0.3, 0.3]])


@given(MODEL_KINDS, SEEDS)
def test_one_iteration_of_fit_equals_the_two_public_steps(kind, seed):
    create_model, x, start, _ = create_problem(kind, seed)
    model = create_model(x)
    by_hand = flatten_theta(model.m_step(model.e_step(start)))
    assert_close(by_hand, flatten_theta(fit_fixed_steps(model, start, 1).theta), 1e-10)


def test_rows_with_a_count_of_zero_may_be_impossible_under_the_fit():
    """Three classes, each with probabilities of 0 and 1, reproduce the three observed rows."""
    answers = [[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 1], [1, 1, 1, 1], [0, 1, 1, 0]]
    fit = fit_ignoring_warnings(emlib.BinomialMixture(answers, 1, 3, counts=[3, 3, 3, 0, 0]))
    assert_close(fit.loglik, 9 * np.log(1 / 3), 1e-6)
