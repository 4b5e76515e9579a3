"""The two files in "Add a model", in docs/contributing.md, work with no other edit."""

import re
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, stats

import emlib
from tests.support.assertions import assert_close

GUIDE = Path(__file__).parents[2] / "docs/contributing.md"
RNG = np.random.default_rng(0)
DURATIONS = np.concatenate([RNG.exponential(20, 3000), RNG.exponential(1, 2000)])  # subsampled


@pytest.fixture(scope="module")
def model_type(tmp_path_factory):
    pattern = r"in `emlib/(\w+)/exponential\.py`.*?```python\n(.*?)```"
    sources = dict(re.findall(pattern, GUIDE.read_text(encoding="utf-8"), re.S))
    assert list(sources) == ["models", "api"]
    with pytest.MonkeyPatch.context() as monkeypatch:
        for name, source in sources.items():
            directory = tmp_path_factory.mktemp(name)
            (directory / "exponential.py").write_text(source, encoding="utf-8")
            package = import_module(f"emlib.{name}")
            monkeypatch.setattr(package, "__path__", [*package.__path__, str(directory)])
        yield import_module("emlib.api.exponential").ExponentialMixture
    for name in sources:
        del sys.modules[f"emlib.{name}.exponential"]


def compute_log_density(x, weight, *rates):
    return np.log(stats.expon.pdf(x[:, None], scale=1 / np.array(rates)) @ [weight, 1 - weight])


def test_the_search_and_sweep_reach_the_directly_computed_maximum(model_type):
    direct = optimize.minimize(
        lambda theta: -compute_log_density(DURATIONS, *theta).sum(),
        [0.6, 0.05, 1],
        method="Nelder-Mead",
        options={"xatol": 1e-9, "fatol": 1e-10},
    )
    fit = emlib.compare(lambda k: model_type(DURATIONS, k), [1, 2]).best
    assert_close([fit.theta.weights[0], *fit.theta.rates], direct.x, 1e-5)
    assert_close(fit.bic, 2 * direct.fun + 3 * np.log(len(DURATIONS)), 1e-5)
    starts = [([0.5, 0.5], [0.1, 2]), ([0.2, 0.8], [3, 0.3])]
    assert_close(emlib.sweep(fit.model, starts).loglik, -direct.fun, 1e-5)
    new_rows = np.array([0.5, 40])
    assert_close(fit.log_density(new_rows), compute_log_density(new_rows, *direct.x), 1e-4)
    assert 0 < emlib.rate(fit) < 1


def test_standard_errors_and_samples_match_the_closed_form(model_type):
    fit = emlib.fit(model_type(DURATIONS, 1))
    rate = 1 / DURATIONS.mean()
    assert_close(emlib.standard_errors(fit).rates, rate / np.sqrt(len(DURATIONS)))
    assert_close(fit.model.sample(fit.theta, 10**5).mean() * rate, 1, 0.01)


def test_it_is_validated_and_gets_an_explorer(model_type):
    with pytest.raises(ValueError, match="row 2 is -1"):
        model_type([1, -1], 1)
    model = model_type([0.5, 1, 1.5, 2, 100, 200, 300], 2)
    with pytest.raises(ValueError, match=r"rates\[1\] = -1"):
        emlib.fit(model, ([0.5, 0.5], [-1, 1]))
    assert "Converged" in emlib.explore(model).status
