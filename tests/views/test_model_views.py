"""The explorer, sliders and data plot that each kind of model gets."""

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats

import emlib
from emlib import datasets, views
from emlib.api.mixture import Mixture
from emlib.views import dispatch
from tests.support.assertions import assert_close, fit_fixed_steps
from tests.support.explorers import assert_valid_frame, get_y_values, visit_control_states
from tests.support.problems import MODEL_KINDS, SEEDS, create_problem

FAITHFUL = datasets.faithful()
AIR_QUALITY = datasets.airquality()
MODELS = {
    "unequal tosses": emlib.BinomialMixture([1, 5, 9, 2], [5, 10, 10, 20], 2),
    "latent classes": emlib.BinomialMixture(datasets.carcinoma(), 1, 3),
    "one column of heads": emlib.BinomialMixture([[1], [5], [9], [2]], 10, 2),
    "three Poissons": emlib.PoissonMixture(datasets.earthquakes()[1], 3),
    "one Poisson": emlib.PoissonMixture([1000, 1100, 990], 1),
    "coin HMM": emlib.CoinHMM([1, 1, 1, 0, 1, 0, 0, 0, 0, 1], 2),
    "one state": emlib.PoissonHMM([1, 4, 2], 1),
    "linkage": emlib.Linkage(datasets.linkage()),
    "missing values, four columns": emlib.MissingNormal(AIR_QUALITY),
    "missing values, one column": emlib.MissingNormal(AIR_QUALITY[:, 0]),
    "tied": emlib.GaussianMixture(FAITHFUL / 1440, 2, "tied"),
    "tied, 1-D": emlib.GaussianMixture(FAITHFUL[:, 0], 3, "tied"),
    "diag": emlib.GaussianMixture(AIR_QUALITY[:, 2:], 2, "diag"),
    "spherical, one column": emlib.GaussianMixture(FAITHFUL[:, :1], 2, "spherical"),
    "three columns": emlib.GaussianMixture(np.random.default_rng(0).normal(size=(900, 3)), 1),
}


class CensoredLifetimes:
    """Three failures, and two survivors at `end_time`. θ is the rate."""

    def __init__(self, rate):
        self.end_time = 3 / rate / 3.2

    def e_step(self, rate):
        return 3.2 * self.end_time + 2 / rate

    def m_step(self, total_time):
        return 5 / total_time

    def loglik(self, rate):
        return 3 * np.log(rate) - rate * 3.2 * self.end_time


class CustomTwoCoins:
    """A user's class in which θ is two probabilities."""

    heads = np.array([5, 9, 8, 4, 7])
    tosses = 10

    def compute_likelihoods(self, theta):
        return np.array([stats.binom.pmf(self.heads, self.tosses, p) for p in theta])

    def e_step(self, theta):
        likelihoods = self.compute_likelihoods(theta)
        return likelihoods / likelihoods.sum(0)

    def m_step(self, r):
        return tuple(r @ self.heads / r.sum(1) / self.tosses)

    def loglik(self, theta):
        return np.log(self.compute_likelihoods(theta).mean(0)).sum()


@pytest.mark.parametrize("name", MODELS)
def test_explore_supports_every_built_in_model(name, tmp_path):
    explorer = emlib.explore(MODELS[name])
    for _ in visit_control_states(explorer):
        assert_valid_frame(explorer)
    assert explorer.save(tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@given(MODEL_KINDS, SEEDS)
@settings(max_examples=15)
def test_explorer_runs_from_the_given_start(kind, seed):
    create_model, x, start, _ = create_problem(kind, seed)
    explorer = emlib.explore(create_model(x), start)
    expected_loglik = fit_fixed_steps(create_model(x), start, 1).loglik
    assert_close(get_y_values(explorer, "loglik")[1], expected_loglik, 1e-9)


@pytest.mark.parametrize("rate", [2e-9, 0.0002, 0.8, 300])
def test_custom_rate_gets_a_slider_on_its_own_scale(rate):
    fit = emlib.fit(CensoredLifetimes(rate), rate / 2)
    for explorer in (emlib.explore(fit.model), emlib.explore(fit)):
        (slider,) = explorer.controls.values()
        assert slider.exact_value == rate / 2
        assert slider.step >= 1e-5
        assert 0 < slider.min * slider.scale < rate / 10
        assert 2 * rate < slider.max * slider.scale < 3 * rate


def test_custom_probability_gets_a_slider_within_the_unit_interval():
    sliders = emlib.explore(CustomTwoCoins(), (0.6, 0.5)).controls.values()
    assert [(slider.min, slider.max) for slider in sliders] == [(0.01, 0.99)] * 2


@pytest.mark.parametrize(
    ("model_class", "arguments"),
    [
        (emlib.TwoCoins, ([5, 9, 8, 4, 7], 10)),
        (emlib.ThreeCoins, ([1, 1, 0],)),
        (emlib.BinomialMixture, ([1, 2, 9, 8], 10, 2)),
        (emlib.PoissonMixture, ([1, 2, 9, 12], 2)),
        (emlib.GaussianMixture, (FAITHFUL[:, 1], 2)),
        (emlib.CoinHMM, ([1, 1, 1, 0, 1, 0, 0, 0], 2)),
        (emlib.PoissonHMM, ([1, 2, 9, 12], 2)),
        (emlib.MissingNormal, (AIR_QUALITY[:, :2],)),
    ],
)
def test_subclass_gets_the_views_of_its_parent(model_class, arguments):
    class Subclass(model_class):
        pass

    parent_model = model_class(*arguments)
    model = Subclass(*arguments)
    assert emlib.explore(model).plot_widget.frame == emlib.explore(parent_model).plot_widget.frame
    start = fit_fixed_steps(parent_model, None, 1).theta
    expected_caption = views.picture(fit_fixed_steps(parent_model, start, 1)).caption
    assert views.picture(fit_fixed_steps(model, start, 1)).caption == expected_caption


@pytest.mark.parametrize(
    "function",
    [
        dispatch.create_explorer,
        dispatch.create_model_plot,
        dispatch.create_run_plot,
        dispatch.create_default_sliders,
        dispatch.summarize_theta,
    ],
)
def test_new_mixture_class_gets_the_default_views(function):
    class NewMixture(Mixture):
        pass

    assert function.dispatch(NewMixture) is function.dispatch(object)


@pytest.mark.parametrize(
    ("model", "start", "expected_controls"),
    [
        (CustomTwoCoins(), (0.6, 0.5), ["θ1", "θ2"]),
        (MODELS["linkage"], 0.5, ["t"]),
        (MODELS["missing values, one column"], (40, 900), ["mean", "covariance"]),
    ],
)
def test_model_without_a_plot_gets_the_general_explorer(model, start, expected_controls):
    assert list(emlib.explore(model, start).controls) == expected_controls
    with pytest.raises(TypeError, match="There is no picture"):
        views.picture(emlib.fit(model, start))


def test_start_to_finish_rejects_other_models():
    with pytest.raises(TypeError, match="must be a TwoCoins or a ThreeCoins, not <Linkage"):
        views.start_to_finish(MODELS["linkage"])


def test_more_tosses_uses_coin_names_without_changing_the_model():
    model = emlib.BinomialMixture([0, 1, 2, 3], 3, 2, counts=[30, 20, 20, 30])
    start = [0.3, 0.7], [0, 0.4]
    original_summary = repr(fit_fixed_steps(model, start, 5))
    assert "coin 1" in original_summary
    assert "p[1] started at 0" in original_summary

    explorer = views.more_tosses({3: model})
    explorer.set(pi=0.3, p=0, q=0.4)
    assert " p started at 0" in explorer.status
    explorer.set(p=0.4)
    assert "coin B and coin C stay equal" in explorer.status

    assert model.names == ["coin 1", "coin 2"]
    assert repr(fit_fixed_steps(model, start, 5)) == original_summary
