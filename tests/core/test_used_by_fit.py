"""A fit of a lesson's size runs the code that the student reads."""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import emlib
from emlib import datasets, views

CORE_DIRECTORY = Path(emlib.__file__).parent / "models"
FAITHFUL = datasets.faithful()
DEATHS, DAYS = datasets.death_notices()
AIR = datasets.airquality()
STEP_COUNT = 5
PLANE_START = [0.5, 0.5], [[2, 55], [4.5, 80]], [25 * np.eye(2)] * 2

CASES = {
    "two coins": (emlib.TwoCoins([5, 9, 8, 4, 7], 10), (0.6, 0.5)),
    "three coins": (emlib.ThreeCoins(datasets.three_coins()), (0.4, 0.6, 0.7)),
    "linkage": (emlib.Linkage(datasets.linkage()), 0.5),
    "death notices": (emlib.PoissonMixture(DEATHS, 2, DAYS), ([0.3, 0.7], [1, 2.5])),
    "carcinoma": (
        emlib.BinomialMixture(datasets.carcinoma(), 1, 2, prior=1),
        ([0.5, 0.5], [[0.3] * 7, [0.6] * 7]),
    ),
    "waits": (emlib.GaussianMixture(FAITHFUL[:, 1], 2), ([0.5, 0.5], [55, 80], [25, 25])),
    "murray": (emlib.MissingNormal(datasets.murray()), ([0, 0], np.eye(2))),
    "air": (emlib.MissingNormal(AIR), (np.nanmean(AIR, 0), np.diag(np.nanvar(AIR, 0)))),
}
for covariance in ("full", "tied", "diag", "spherical"):
    CASES[covariance] = emlib.GaussianMixture(FAITHFUL, 2, covariance), PLANE_START


def count_core_calls(model, start):
    """Return how often a fit calls each function in em.py and models/."""
    calls = Counter()

    def record_call(frame, event, _):
        path = Path(frame.f_code.co_filename)
        if event == "call" and (path.parent == CORE_DIRECTORY or path.name == "em.py"):
            calls[frame.f_code.co_name] += 1

    sys.setprofile(record_call)
    try:
        emlib.fit(model, start, max_iter=STEP_COUNT, tol=0)
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("name", CASES)
def test_every_step_of_a_lesson_sized_fit_is_the_cores(name):
    calls = count_core_calls(*CASES[name])
    assert calls["run_em"] == 1
    assert calls["em_step"] == calls["m_step"] == STEP_COUNT
    assert calls["e_step"] >= STEP_COUNT  # the diagnosis may take one more


def test_an_hmm_fit_takes_the_cores_emissions_and_m_step():
    model = emlib.PoissonHMM(datasets.earthquakes()[1], 2)
    calls = count_core_calls(model, ([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [10, 30]))
    assert calls["m_step"] == STEP_COUNT <= calls["log_emission"]


@pytest.mark.parametrize(
    ("name", "method", "equation"),
    [
        ("two coins", "e_step", "r_a = like_a / (like_a + like_b)"),
        ("two coins", "m_step", "a = a_heads / (a_heads + a_tails)"),
        ("three coins", "e_step", "r_b = joint_b / (joint_b + joint_c)"),
        ("full", "m_step", "means = weighted @ self.x / sizes"),
        ("death notices", "log_joint", "self.x * log(rates) - rates"),
        ("air", "e_step", "np.linalg.solve"),
    ],
)
def test_beside_shows_the_cores_equations(name, method, equation):
    model, _ = CASES[name]
    assert equation in repr(views.beside(count_core_calls, getattr(model, method)))
