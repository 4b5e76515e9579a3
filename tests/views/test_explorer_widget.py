"""The buttons, the player, error handling and memory use of explorers."""

import gc
import tracemalloc

import numpy as np
import pytest

import emlib
from emlib import datasets, views
from tests.support.assertions import assert_close, fit_fixed_steps
from tests.support.explorers import assert_logliks_match_fit, assert_two_coins_frame, get_points

PAPER_COINS = emlib.TwoCoins([5, 9, 8, 4, 7], 10)
LINKAGE = emlib.Linkage(datasets.linkage())
MAX_BYTES_PER_MOVE = 200


def test_stepper_fills_the_published_table():
    explorer = views.stepper(PAPER_COINS)
    for label, expected_text, unexpected_text in [
        ("M-step", "next is the E-step", "0.45"),
        ("E-step", ">21.30<", "0.713"),
        ("E-step", "next is the M-step", "0.713"),
        ("M-step", "21.30 / (21.30 + 8.57) = <b>0.713", "0.745"),
        ("Back", ">2.25<", "0.713"),
    ]:
        explorer.buttons[label].click()
        markup = explorer.status + explorer.plot_widget.frame["table"]
        assert expected_text in markup
        assert unexpected_text not in markup


def test_stepper_accepts_a_start_lists_every_set_and_has_no_step_limit():
    model = emlib.TwoCoins(np.arange(20) % 11, 10)
    start = 0.123, 0.9
    explorer = views.stepper(model, start)
    for click_count, label in enumerate(["E-step", "M-step"] * 50):
        if click_count <= 2:
            assert "Converged" not in explorer.status
        explorer.buttons[label].click()
    assert "M-step 50" in explorer.status
    assert "Converged" in explorer.status
    assert_close(get_points(explorer, "path"), fit_fixed_steps(model, start, 50).path)
    row_labels = [row[0] for row in explorer.canvas.table.lines[1:]]
    assert row_labels == [*map(str, range(1, 21)), "total"]


def test_truncated_run_is_reported_and_can_be_completed():
    deaths, days = datasets.death_notices()
    explorer = emlib.explore(emlib.PoissonMixture(deaths, 2, days), ([0.3, 0.7], [1, 2.5]))
    button = explorer.buttons["Run to the end"]
    assert "not the final estimate" in explorer.status
    assert button.layout.display is None
    button.click()
    assert "1.2561, 2.6634" in explorer.status
    explorer.set(iteration=3)
    explorer.set(iteration=None)
    button.click()
    assert "1.2561, 2.6634" in explorer.status
    assert "already" in explorer.status


def test_status_reports_exception_in_callback():
    explorer = views.gradient_ascent(LINKAGE, lambda t: 1 / (t - 0.5))
    explorer.controls["t"].value = 0.5
    assert "ZeroDivisionError" in explorer.status


def test_preset_sends_one_frame():
    explorer = emlib.explore(PAPER_COINS)
    frame_changes = []
    explorer.plot_widget.observe(frame_changes.append, "frame")
    explorer.buttons["Far away"].click()
    assert len(frame_changes) == 1


def test_preset_changes_only_the_controls_it_names():
    explorer = views.gradient_ascent(LINKAGE, lambda t: 0)
    explorer.controls["t"].value = 0.2
    explorer.buttons["Timid"].click()
    assert explorer.values == {"t": 0.2, "size": 0.0002}


def test_start_and_presets_are_not_rounded_to_slider_steps():
    model = emlib.GaussianMixture(datasets.faithful()[:, 1], 2)
    start = [0.5, 0.5], [70.1, 70.4], [200, 200]
    preset = [0.9, 0.1], [20.33, 80], [400, 9]
    explorer = emlib.explore(model, start, {"Other": preset})
    for label, theta in [("Other", preset), ("Reset", start)]:
        explorer.buttons[label].click()
        assert_logliks_match_fit(explorer, model, theta, 1e-6)
    assert "mean 1 = 70.1; mean 2 = 70.4" in explorer.status
    explorer.controls["mean1x"].value = 60
    assert_logliks_match_fit(explorer, model, ([0.5, 0.5], [60, 70.4], [200, 200]), 1e-6)


@pytest.mark.parametrize(
    "model",
    [
        PAPER_COINS,
        emlib.ThreeCoins([1, 1, 0]),
        emlib.GaussianMixture(datasets.airquality()[:, 2:], 2, "diag"),
    ],
)
def test_player_covers_the_run_and_shows_the_selected_iteration(model):
    explorer = emlib.explore(model)
    all_points = get_points(explorer, "loglik")
    assert explorer.plot_widget.frame["lastIteration"] == len(all_points) - 1
    assert explorer.plot_widget.frame["iteration"] == len(all_points) - 1
    explorer.set(iteration=1)
    assert_close(get_points(explorer, "loglik"), all_points[:2])
    assert f"{all_points[1, 1]:.4f}" in explorer.status
    assert explorer.plot_widget.frame["iteration"] == 1


def test_explorer_redraws_after_its_scene_is_evicted():
    explorers = [emlib.explore(PAPER_COINS) for _ in range(8)]
    explorers[0].controls["a"].value = 0.3
    assert_two_coins_frame(explorers[0], PAPER_COINS, {"a": 0.3, "b": 0.5})


def test_slider_moves_do_not_leak_memory():
    explorer = emlib.explore(PAPER_COINS)

    def move_slider(move_count):
        for index in range(move_count):
            explorer.controls["a"].value = index % 100 / 100
        gc.collect()

    move_slider(100)  # fills the caches, which is slow under tracemalloc
    tracemalloc.start()
    try:
        move_slider(100)  # replaces the untraced objects of the last frames
        initial_bytes, _ = tracemalloc.get_traced_memory()
        move_slider(300)
        final_bytes, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert final_bytes - initial_bytes < 300 * MAX_BYTES_PER_MOVE
