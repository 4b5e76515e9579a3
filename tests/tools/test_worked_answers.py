"""The numbers in each lesson's "Worked answer" agree with emlib and NumPy."""

import re
from fractions import Fraction

import numpy as np
import pytest

import emlib
from tests.support import lessons
from tests.support.assertions import assert_close, fit_fixed_steps

NUMBER_PATTERN = re.compile(r"\d+\.\d+|\d+/\d+(?![.\d])")


def assert_worked_answer_contains(lesson_number, expected_values):
    cells = lessons.get_cells(lesson_number, "markdown")
    (text,) = [cell.source for cell in cells if "Worked answer" in cell.source]
    numbers = [float(Fraction(literal)) for literal in NUMBER_PATTERN.findall(text)]
    for expected in expected_values:
        assert np.isclose(numbers, expected, rtol=0, atol=5e-4).any(), expected


def test_lesson_01_answer_matches_one_em_step():
    fit = fit_fixed_steps(emlib.TwoCoins([2, 2, 1, 0], 2), (0.75, 0.25), 1)
    assert_worked_answer_contains("01", fit.theta)


def test_lesson_02_answer_matches_two_em_steps():
    fit = fit_fixed_steps(emlib.ThreeCoins([1, 1, 1, 0]), (0.5, 0.8, 0.4), 2)
    assert_worked_answer_contains("02", fit.theta)


def test_lesson_03_answer_matches_loglik_elbo_and_kl_divergence():
    joint = np.array([0.1, 0.3])
    loglik = np.log(0.4)
    elbo = np.log(2 * joint).mean()
    kl_divergence = np.log(0.2 / joint).mean()
    assert_worked_answer_contains("03", [-loglik, -elbo, kl_divergence])


@pytest.mark.parametrize("d", [0.01, 0.2, -0.3])
def test_lesson_04_formula_matches_one_em_step(d):
    expected_d = 2 * d / (1 + 4 * d**2)
    fit = fit_fixed_steps(emlib.TwoCoins([2, 0], 2), (0.5 + d, 0.5 - d), 1)
    assert_close(fit.theta, [0.5 + expected_d, 0.5 - expected_d])


def test_lesson_05_answer_matches_m_step_and_decision_boundary():
    theta = emlib.GaussianMixture([0, 2, 4], 2).m_step([[1, 0], [0.5, 0.5], [0, 1]])
    first_component = [field[0] for field in theta]
    waiting_times = np.arange(60, 70, 0.001)
    r = emlib.GaussianMixture(waiting_times, 2).e_step(([0.36, 0.64], [54.6, 80.1], [34.4, 34.4]))
    boundary = waiting_times[np.abs(r[:, 0] - 0.5).argmin()]
    assert_worked_answer_contains("05", [*first_component, boundary.round(1)])


def test_lesson_06_answer_matches_estimate_and_standard_error():
    fit = emlib.fit(emlib.BinomialMixture([9], 15, 1))
    assert_worked_answer_contains("06", [fit.theta.p[0], emlib.standard_errors(fit).p[0]])


def test_lesson_07_answer_matches_zero_inflated_poisson_step():
    r = emlib.PoissonMixture([0, 1], 2).e_step(([0.5, 0.5], [1, 0]))
    poisson_zero_count = 60 * r[0, 0]
    weight = (40 + poisson_zero_count) / 100
    rate = 80 / (40 + poisson_zero_count)
    assert_worked_answer_contains("07", [poisson_zero_count.round(2), weight, rate])
