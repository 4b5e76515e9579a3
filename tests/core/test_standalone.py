"""em.py and models/ need only NumPy, and reach the published values by themselves."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import emlib
from emlib import datasets
from emlib.em import Status, run_em
from emlib.models.linkage import LinkageModel
from emlib.models.linkage import Theta as LinkageTheta
from emlib.models.two_coins import Theta, TwoCoinsModel
from tests.support.assertions import assert_close

PACKAGE_DIRECTORY = Path(emlib.__file__).parent
CORE_FILES = [PACKAGE_DIRECTORY / "em.py", *sorted(PACKAGE_DIRECTORY.glob("models/*.py"))]
HEADS = np.array([5, 9, 8, 4, 7])
DEATHS, DAYS = datasets.death_notices()
AIR = datasets.airquality()

# module: class, constructor arguments, start, and the published or independently computed loglik
CASES = {
    "two_coins": ("TwoCoinsModel", [HEADS, 10 - HEADS], [0.6, 0.5], -9.79692429),
    "three_coins": ("ThreeCoinsModel", [datasets.three_coins()], [0.4, 0.6, 0.7], -6.73011667),
    "linkage": ("LinkageModel", [datasets.linkage()], [0.5], -7.54865752),
    "binomial": (
        "BinomialMixtureModel",
        [HEADS, np.full(5, 10)],
        [[0.5, 0.5], [0.6, 0.5]],
        -9.79541896,
    ),
    "poisson": ("PoissonMixtureModel", [DEATHS, DAYS], [[0.3, 0.7], [1, 2.5]], -1989.94585988),
    "gaussian": (
        "GaussianMixtureModel",
        [datasets.faithful()],
        [[0.5, 0.5], [[2, 55], [4.5, 80]], [np.diag([1, 25])] * 2],
        -1130.26396018,
    ),
    "missing": (
        "MissingNormalModel",
        [AIR],
        [np.nanmean(AIR, 0), np.diag(np.nanvar(AIR, 0))],
        -2326.69738280,
    ),
    "poisson_hmm": (
        "PoissonHMMModel",
        [datasets.earthquakes()[1]],
        [[0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [10, 30]],
        -341.878701,
    ),
    # With one state, the chain is one coin.
    "coin_hmm": ("CoinHMMModel", [datasets.three_coins()], [[1], [[1]], [0.5]], -6.73011667),
}

PROGRAM = """
import importlib, json, sys
import numpy as np

sys.modules["emlib"] = None
before = set(sys.modules)
from em import run_em

results = {}
for name, (class_name, data, start, _) in json.load(sys.stdin).items():
    module = importlib.import_module(f"models.{name}")
    model = getattr(module, class_name)(*map(np.array, data))
    path, status = run_em(model, module.Theta(*(np.array(field, float) for field in start)))
    results[name] = status.name, float(model.loglik(path[-1]))
imported = {name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names
print(json.dumps([results, sorted(imported - {"numpy"})]))
"""


def test_a_copy_of_the_core_fits_every_model_with_numpy_alone(tmp_path):
    shutil.copy(PACKAGE_DIRECTORY / "em.py", tmp_path)
    shutil.copytree(PACKAGE_DIRECTORY / "models", tmp_path / "models")
    output = subprocess.check_output(
        [sys.executable, "-c", PROGRAM],
        input=json.dumps(CASES, default=np.ndarray.tolist),
        cwd=tmp_path,
        text=True,
    )
    results, imported = json.loads(output)
    assert imported == ["em", "models"]
    for name, (*_, expected_loglik) in CASES.items():
        status, loglik = results[name]
        assert status == "CONVERGED", name
        assert_close(loglik, expected_loglik, 1e-6)


@pytest.mark.parametrize("path", CORE_FILES, ids=lambda path: path.name)
def test_the_core_has_no_decorator_and_no_error_message(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        assert not getattr(node, "decorator_list", None)
        if isinstance(node, ast.Raise):
            assert ast.unparse(node.exc) == "NotImplementedError"


def test_run_em_follows_the_published_path():
    path, status = run_em(TwoCoinsModel(HEADS, 10 - HEADS), Theta(0.6, 0.5), max_iter=10, tol=0)
    assert status is Status.MAX_ITER_REACHED
    assert len(path) == 11
    assert_close([path[1], path[10]], [[0.71301224, 0.58133931], [0.79674415, 0.51965866]])


@pytest.mark.parametrize("tol", [1e-3, 1e-6, 1e-10])
def test_run_em_stops_at_the_first_theta_within_tol_of_the_limit(tol):
    path, status = run_em(LinkageModel(datasets.linkage()), LinkageTheta(0.5), tol=tol)
    errors = [abs(theta.t - (15 + 53809**0.5) / 394) for theta in path]
    assert status is Status.CONVERGED
    assert errors[-1] <= tol < errors[-2]


def test_run_em_stops_before_a_theta_that_is_not_finite():
    with np.errstate(all="ignore"):
        path, status = run_em(TwoCoinsModel(HEADS, 10 - HEADS), Theta(0.0, 0.5))
    assert (path, status) == ([(0.0, 0.5)], Status.NOT_FINITE)
