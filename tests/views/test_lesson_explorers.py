"""Every control of every explorer in the lessons, with the plots checked against `fit`.

Each `check_*` function takes an explorer, the lesson's variables and the current control values.
"""

import itertools

import numpy as np
import pytest

import emlib
from emlib import datasets
from emlib.views.explorer import _build_scene
from tests.support import lessons
from tests.support.assertions import assert_close, fit_fixed_steps, fit_ignoring_warnings
from tests.support.explorers import (
    assert_logliks_match_fit,
    assert_two_coins_frame,
    assert_valid_frame,
    create_transitions,
    fit_with_live_limit,
    get_points,
    get_y_values,
    visit_control_states,
)

PAPER_COINS = emlib.TwoCoins([5, 9, 8, 4, 7], 10)


def assert_three_coins_frame(explorer, model, values):
    start = values["pi"], values["p"], values["q"]
    fit = assert_logliks_match_fit(explorer, model, start, tol=0)
    for index, mark_name in enumerate(["π", "p", "q"]):
        assert_close(get_y_values(explorer, mark_name), [theta[index] for theta in fit.path])
    if "maxima" in explorer.canvas.points_by_mark:
        heads_probabilities = get_points(explorer, "maxima") @ [fit.theta.pi, 1 - fit.theta.pi]
        assert_close(heads_probabilities, model.y.mean())


def assert_start_to_finish_frame(explorer, model, values):
    labels = [name.replace("pi", "π") for name in values]
    thetas_by_start = {}
    for (i, varied_label), (j, label) in itertools.product(enumerate(labels), repeat=2):
        for x, y in get_points(explorer, f"{label} against {varied_label}")[::33]:
            entries = list(values.values())
            entries[i] = x
            start = tuple(entries)
            if start not in thetas_by_start:
                thetas_by_start[start] = fit_ignoring_warnings(model, start).theta
            assert_close(y, thetas_by_start[start][j], 2e-3)


def assert_rival_frame(explorer, model, values):
    fit = fit_fixed_steps(model, (values["a"], values["b"]), 20)
    assert_close(get_points(explorer, "path"), fit.path)


def assert_gaussian_frame(explorer, model, base_starts, values):
    weights, base_means, covariances = base_starts[values["base"]]
    coordinates = [value for name, value in values.items() if name.startswith("mean")]
    means = np.reshape(coordinates, np.shape(base_means))
    start = weights, means, np.multiply(covariances, values["width"] ** 2)
    fit = assert_logliks_match_fit(explorer, model, start, 1e-6)
    if "mean 1" in explorer.canvas.points_by_mark:
        assert_close(get_points(explorer, "mean 1")[0], fit.theta.means[0])
    expected_x = [np.ravel(theta.means[1])[0] for theta in fit.path]
    assert_close(get_points(explorer, "path 2")[:, 0], expected_x)


def check_two_coins(explorer, variables, values):
    assert_two_coins_frame(explorer, PAPER_COINS, values)


def check_stepper(explorer, variables, values):
    fit = fit_fixed_steps(PAPER_COINS, (values["a"], values["b"]), values["half"] // 2)
    assert_close(get_points(explorer, "path")[-1], fit.theta)


def check_two_coins_start_to_finish(explorer, variables, values):
    assert_start_to_finish_frame(explorer, PAPER_COINS, values)


def check_typed_two_coins(explorer, variables, values):
    assert_two_coins_frame(explorer, emlib.TwoCoins.from_text(values["text"]), values)


def check_three_coins(explorer, variables, values):
    assert_three_coins_frame(explorer, variables["coins"], values)


def check_three_coins_start_to_finish(explorer, variables, values):
    assert_start_to_finish_frame(explorer, variables["coins"], values)


def check_typed_three_coins(explorer, variables, values):
    assert_three_coins_frame(explorer, emlib.ThreeCoins.from_text(values["text"]), values)


def check_more_tosses(explorer, variables, values):
    model = variables["ideal_data"](values["tosses"])
    start = [values["pi"], 1 - values["pi"]], [values["p"], values["q"]]
    assert_logliks_match_fit(explorer, model, start, 1e-4)


def check_bound(explorer, variables, values):
    model = variables["linkage"]
    current_fit = fit_fixed_steps(model, values["t"], values["half"] // 2)
    assert_close(get_points(explorer, "main current t")[0, 0], current_fit.theta.t)
    if values["half"] > 0:
        t, bound = get_points(explorer, "bound").T
        assert (bound <= model.loglik((t,)) + 1e-12).all()
        next_fit = fit_fixed_steps(model, values["t"], (values["half"] + 1) // 2)
        assert_close(t[bound.argmax()], next_fit.theta.t, 0.005)


def check_gradient_ascent(explorer, variables, values):
    fit = fit_fixed_steps(variables["linkage"], values["t"], 10)
    assert_close(get_y_values(explorer, "EM"), np.ravel(fit.path))


def check_two_answers(explorer, variables, values):
    assert_two_coins_frame(explorer, variables["cases"][values["case"]][0], values)


def check_maps(explorer, variables, values):
    fit = fit_with_live_limit(variables[values["data"]], (values["a"], values["b"]))
    assert_close(get_points(explorer, "path"), fit.path)


def check_hard_em(explorer, variables, values):
    assert_rival_frame(explorer, variables["paper"], values)


def check_map_estimate(explorer, variables, values):
    assert_rival_frame(explorer, variables["lucky"], values)


def check_one_column_gaussians(explorer, variables, values):
    base_starts = [variables["start"], *variables["presets"].values()]
    assert_gaussian_frame(explorer, variables["model"], base_starts, values)


def check_two_column_gaussians(explorer, variables, values):
    assert_gaussian_frame(explorer, variables["both"], [variables["corners"]] * 2, values)


def check_collapsing_gaussians(explorer, variables, values):
    assert_gaussian_frame(explorer, variables["tiny"], [variables["doomed"]], values)


def check_race(explorer, variables, values):
    start = [values["weight"], 1 - values["weight"]], [values["rate1"], values["rate2"]]
    for name, accelerate in [("plain EM", False), ("SQUAREM", True)]:
        fit = fit_with_live_limit(variables["notices"], start, accelerate=accelerate)
        expected_weights = [theta.weights.min() for theta in fit.path]
        assert_close(get_y_values(explorer, f"weight by {name}"), expected_weights)


def check_custom_model(explorer, variables, values):
    start = np.array(list(values.values())) / sum(values.values())
    assert_logliks_match_fit(explorer, variables["moths"], tuple(start))


def check_missing_normal(explorer, variables, values):
    correlation = values["correlation"]
    covariance = values["width"] ** 2 * np.array([[1, correlation], [correlation, 1]])
    assert_logliks_match_fit(explorer, variables["murray"], ([0, 0], covariance), 1e-6)


def check_hmm(explorer, variables, values):
    start = [0.5, 0.5], create_transitions(values["stay"]), [values["rate1"], values["rate2"]]
    assert_logliks_match_fit(explorer, variables["two_states"], start, 1e-6)


def check_default_gaussian_start(explorer, variables, values):
    covariance = np.diag(datasets.faithful().var(0) / 4)
    base_start = [0.5, 0.5], np.zeros((2, 2)), [covariance] * 2
    assert_gaussian_frame(explorer, variables["best"].model, [base_start], values)


def check_ascent(explorer, variables, values):
    model = variables["linkage"]
    t = values["t"]
    for _ in range(12):
        t += values.get("share", 1) * (fit_fixed_steps(model, t, 1).theta.t - t)
    assert_close(get_y_values(explorer, "current")[0], t)
    assert_close(get_y_values(explorer, "loglik")[-1], model.loglik(t))
    assert (np.diff(get_y_values(explorer, "F")) > -1e-9).all()


def check_mean_field(explorer, variables, values):
    memory = values["memory"]
    transitions = memory * np.eye(2) + (1 - memory) * np.array([2, 1]) / 3
    theta = variables["w"], transitions, variables["p"]
    r = emlib.CoinHMM(variables["x"], 2).responsibilities(theta)
    assert_close(get_y_values(explorer, "exact"), r[:, 0])
    assert (get_y_values(explorer, "KL")[0] > 1e-9) == (memory > 0)


def check_monte_carlo(explorer, variables, values):
    fit = fit_fixed_steps(variables["linkage"], values["t"], 20)
    assert_close(get_y_values(explorer, "EM"), fit.history.t)
    error = abs(get_y_values(explorer, "Monte Carlo EM")[-1] - 0.6268)
    assert 0 < error < 0.1 / values["draws"] ** 0.5


def check_encoder(explorer, variables, values):
    path = get_points(explorer, "path")
    assert_close(path[0], [values["a"], values["b"]])
    assert (get_y_values(explorer, "loglik") <= PAPER_COINS.loglik(tuple(path.T)) + 1e-9).all()


def check_digits(explorer, variables, values):
    k = round(values["k"])
    start = variables["noise"](k, round(values["seed"]))
    fit = fit_fixed_steps(emlib.BinomialMixture(variables["x"], 1, k), start, 30)
    assert_close(get_y_values(explorer, "loglik"), fit.logliks)
    black_pixels = explorer.canvas.points_by_mark.get("shade 16.0", np.zeros((0, 2)))
    first_image_pixels = black_pixels[(black_pixels < 8).all(1)]
    expected_indices = np.flatnonzero(fit.theta.p[0] > 31 / 32)
    assert (first_image_pixels @ [1, 8]).tolist() == expected_indices.tolist()


# One check for each explorer, in the lesson's order.
CHECKS_BY_LESSON = {
    "00": [check_two_coins],
    "01": [check_stepper, check_two_coins, check_two_coins_start_to_finish, check_typed_two_coins],
    "02": [
        check_three_coins,
        check_three_coins_start_to_finish,
        check_typed_three_coins,
        check_more_tosses,
    ],
    "03": [check_bound, check_gradient_ascent],
    "04": [check_two_answers, check_maps, check_hard_em, check_map_estimate],
    "05": [check_one_column_gaussians, check_two_column_gaussians, check_collapsing_gaussians],
    "06": [check_race],
    "07": [check_custom_model, check_missing_normal],
    "08": [check_hmm],
    "09": [check_default_gaussian_start],
    "10": [check_ascent, check_ascent, check_mean_field, check_monte_carlo, check_encoder],
    "11": [check_digits],
}


def get_explorers(lesson_number):
    _, explorers, _ = lessons.run_lesson(lesson_number)
    return explorers


def serialize_marks(explorer):
    marks = explorer.canvas.points_by_mark
    return tuple((name, points.round(8).tobytes()) for name, points in marks.items())


@pytest.mark.parametrize("lesson_number", lessons.ENGLISH_PATHS)
def test_plots_match_fit_in_every_control_state(lesson_number):
    variables, explorers, _ = lessons.run_lesson(lesson_number)
    for explorer, check_frame in zip(explorers, CHECKS_BY_LESSON[lesson_number], strict=True):
        distinct_frames = set()
        for values in visit_control_states(explorer):
            assert_valid_frame(explorer)
            check_frame(explorer, variables, values)
            distinct_frames.add(serialize_marks(explorer))
        assert len(distinct_frames) > len(explorer.controls)


@pytest.mark.parametrize("lesson_number", lessons.ENGLISH_PATHS)
def test_status_changes_with_iteration(lesson_number):
    for explorer in get_explorers(lesson_number):
        if explorer.plot_widget.frame["lastIteration"]:
            explorer.set(iteration=0)
            first_status = explorer.status
            explorer.set(iteration=None)
            assert explorer.status != first_status


@lessons.group_by_lesson("04")
def test_maps_presets_converge_within_the_basin_of_their_start():
    explorer = get_explorers("04")[1]
    for preset in ("Best basin", "Worse basin", "On a border"):
        explorer.buttons[preset].click()
        basins = explorer.canvas.axes[0].images[0].get_array()
        end_points = get_points(explorer, "path")[[0, -1]]
        (start_a, start_b), (end_a, end_b) = np.rint(end_points * 200 - 1).astype(int)
        assert basins[start_b, start_a] == basins[end_b, end_a]


@pytest.mark.parametrize("lesson_number", ["04", "10"])
def test_evicted_scene_is_rebuilt_identically(lesson_number):
    for explorer in get_explorers(lesson_number):
        original_scene = explorer.plot_widget.scene
        _build_scene.cache_clear()
        explorer.redraw()
        assert explorer.plot_widget.scene == original_scene
