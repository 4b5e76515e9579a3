"""Dragging the start with a mouse and by touch, in two browsers and with network latency."""

import os
import time

import numpy as np
import pytest
from playwright.sync_api import expect

from emlib import views
from tests.support import lessons
from tests.support.drag_recording import START_MARKER_SELECTOR, record_drag
from tests.support.firefox import FIREFOX, open_firefox
from tests.support.jupyter_server import run_jupyter_server
from tests.support.jupyterlab import NOTEBOOK_PANEL, get_center, open_jupyterlab
from tests.support.polling import wait_until

pytestmark = pytest.mark.usefixtures("browser")

TWO_COINS_CELL = "import emlib\nemlib.explore(emlib.TwoCoins([5, 9, 8, 4, 7], 10))"
SLOW_TWO_COINS_CELL = """
import time
import emlib

explorer = emlib.explore(emlib.TwoCoins([5, 9, 8, 4, 7], 10))
original_fit = emlib.views.explorers.two_coins.run_live_fit

def fit_with_delay(model, start, *arguments):
    if start[0] > 0.3:
        time.sleep(0.4)
    return original_fit(model, start, *arguments)

emlib.views.explorers.two_coins.run_live_fit = fit_with_delay
explorer
"""


def convert_to_pixels(box, a, b):
    """Return the viewport position of (a, b) in a plot `box` whose axes span −0.05 to 1.05."""
    x = box["x"] + box["width"] * (a + 0.05) / 1.1
    y = box["y"] + box["height"] * (1.05 - b) / 1.1
    return x, y


def drag_mouse(page, drag_area, start, end):
    """Drag between two (a, b) points of the plot."""
    box = drag_area.bounding_box()
    page.mouse.move(*convert_to_pixels(box, *start))
    page.mouse.down()
    page.mouse.move(*convert_to_pixels(box, *end), steps=5)
    page.mouse.up()


@pytest.mark.parametrize("app", ["jupyterlab", "notebook"])
def test_mouse_drag_moves_start_and_clamps_it_to_range(app):
    with open_jupyterlab(app=app) as lab:
        lab.run_notebook(lessons.ENGLISH_PATHS["01"].name)
        for explorer in lab.iterate_explorers():
            drag_area = explorer.locator(".emlib-grab").first
            readouts = explorer.locator(".widget-readout")
            drag_mouse(lab.page, drag_area, (0.8, 0.2), (0.2, 0.7))
            expect(readouts.first).to_have_text("0.20")
            drag_mouse(lab.page, drag_area, (0.5, 0.7), (-0.3, 0.7))
            expect(readouts.first).to_have_text("0.00")
        expect(readouts).to_have_text(["0.00", "0.70"])
        expect(explorer.get_by_role("status")).to_contain_text("Coin A is never used")


def drag_start_in_firefox(tab, cell_index):
    """Drag the start of a cell's explorer to (0.2, 0.7), and return the status line."""

    def evaluate_on_element(selector, member):
        cell = f"{NOTEBOOK_PANEL}.content.widgets[{cell_index}].node"
        return tab.evaluate(f"{cell}.querySelector('{selector}').{member}")

    def get_drag_area_box():
        return evaluate_on_element(".emlib-grab", "getBoundingClientRect()") or {}

    tab.evaluate(f"{NOTEBOOK_PANEL}.content.scrollToItem({cell_index}, 'center')")
    wait_until(lambda: get_drag_area_box().get("width", 0) > 190, "the plot to be wider than 190")
    evaluate_on_element(".emlib-cover", "click()")
    for _ in range(2):  # JupyterLab scrolls again when it lays out the preceding cells
        evaluate_on_element(".emlib-grab", "scrollIntoView({block: 'center'})")
        time.sleep(1)
    box = get_drag_area_box()
    tab.drag_mouse(convert_to_pixels(box, 0.9, 0.7), convert_to_pixels(box, 0.2, 0.7))
    wait_until(
        lambda: evaluate_on_element(".widget-readout", "textContent") == "0.20",
        f"the readout in cell {cell_index} to be 0.20",
    )
    return evaluate_on_element(".emlib-status", "innerText")


def test_mouse_drag_moves_start_in_firefox():
    if not FIREFOX:
        if os.environ.get("CI"):
            pytest.fail("Firefox is not installed")
        pytest.skip("Firefox is not installed")
    with run_jupyter_server() as server, open_firefox() as tab:
        tab.open_url(server.get_notebook_url(lessons.ENGLISH_PATHS["01"].name))
        kernel_status = f"{NOTEBOOK_PANEL}.sessionContext.session.kernel.status"
        wait_until(lambda: tab.evaluate(kernel_status) == "idle", "the kernel to be idle")
        tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        cells = tab.evaluate(f"{NOTEBOOK_PANEL}.content.model.toJSON().cells")
        explorer_indices = [index for index, cell in enumerate(cells) if "widget-view" in str(cell)]
        assert len(explorer_indices) == 4
        statuses = [drag_start_in_firefox(tab, index) for index in explorer_indices]
        assert "a = 0.5196; b = 0.7968" in statuses[1]


def test_touch_drags_start_inside_plot_and_scrolls_page_outside():
    with open_jupyterlab(has_touch=True) as lab:
        filler_cells = ["1"] * 30  # to make the page scrollable
        lab.run_new_notebook("touch.ipynb", [TWO_COINS_CELL, *filler_cells])
        explorer = next(lab.iterate_explorers())
        drag_area = explorer.locator(".emlib-grab")
        readouts = explorer.locator(".widget-readout")
        cdp_session = lab.page.context.new_cdp_session(lab.page)

        def dispatch_touch(event_type, points):
            event = {"type": event_type, "touchPoints": points}
            cdp_session.send("Input.dispatchTouchEvent", event)

        def swipe_between(start, end):
            box = drag_area.bounding_box()
            points = np.linspace(convert_to_pixels(box, *start), convert_to_pixels(box, *end), 12)
            for index, (x, y) in enumerate(points.tolist()):
                dispatch_touch("touchStart" if index == 0 else "touchMove", [{"x": x, "y": y}])
                lab.page.wait_for_timeout(20)
            dispatch_touch("touchEnd", [])

        initial_top = drag_area.bounding_box()["y"]
        swipe_between((0.3, 0.1), (0.2, 0.9))
        expect(readouts).to_have_text(["0.20", "0.90"])
        assert drag_area.bounding_box()["y"] == initial_top

        swipe_between((1.7, 0.1), (1.7, 0.6))
        assert drag_area.bounding_box()["y"] < initial_top - 50
        expect(readouts).to_have_text(["0.20", "0.90"])


# A late frame is one displayed after the last pointer move. A fast kernel answers every pending
# request: the front end allows 12, and then sends the final position. A slow kernel must skip the
# stale ones.
@pytest.mark.parametrize(
    ("cell_source", "max_late_frames"),
    [
        pytest.param(TWO_COINS_CELL, 13, id="fast_kernel"),
        pytest.param(SLOW_TWO_COINS_CELL, 3, id="slow_kernel"),
    ],
)
def test_frames_stay_ordered_and_do_not_queue_with_latency(cell_source, max_late_frames):
    with open_jupyterlab(round_trip_seconds=0.15) as lab:
        lab.run_new_notebook("latency.ipynb", [cell_source])
        explorer = next(lab.iterate_explorers())
        box = explorer.locator(".emlib-grab").bounding_box()
        recording = record_drag(lab.page, explorer, box, wait_seconds=2.5)
        assert (np.diff(recording.marker_positions) > 0).all()
        expect(explorer.locator(".widget-readout")).to_have_text(["0.96", "0.50"])
        late_frame_count = (recording.frame_times_ms > recording.last_move_time_ms).sum()
        assert 1 <= late_frame_count <= max_late_frames


def test_slider_ignores_stale_echo_from_browser():
    slider = views.slider("mean", 2, 1.6, 5.1)
    slider.exact_value = 2.3
    slider.exact_value = 2.4
    slider.set_state({"value": 2.3000000000000003})
    assert slider.exact_value == 2.4
    for user_value in (2.3, 2.5, 2.4000000000000004):
        slider.set_state({"value": user_value})
        assert slider.exact_value == user_value


def test_each_mean_is_draggable_and_axes_stay_fixed_during_drag():
    with open_jupyterlab() as lab:
        lab.run_notebook(lessons.ENGLISH_PATHS["05"].name)
        explorers = lab.iterate_explorers()
        next(explorers)
        explorer = next(explorers)
        markers = explorer.locator(START_MARKER_SELECTOR)
        readouts = explorer.locator(".widget-readout")

        def get_marker_center(component):
            return np.array(get_center(markers.nth(component).bounding_box()))

        for component, offset, expected_changed in [
            (0, [60, 40], [True, True, False, False, False]),
            (1, [60, -40], [False, False, True, True, False]),
        ]:
            values_before = readouts.all_text_contents()
            target = get_marker_center(component) + offset
            lab.page.mouse.move(*get_marker_center(component) + 8)
            lab.page.mouse.down()
            lab.page.mouse.move(*target, steps=5)
            lab.wait_for_idle_kernel()
            lab.page.wait_for_timeout(500)
            assert np.abs(get_marker_center(component) - target).max() < 6
            lab.page.mouse.up()
            lab.page.wait_for_timeout(500)
            changed = [old != new for old, new in zip(values_before, readouts.all_text_contents())]
            assert changed == expected_changed


def test_covered_and_paused_explorers_hide_result_until_button_press():
    cell_sources = [
        f"{TWO_COINS_CELL}.covered()",
        f"{TWO_COINS_CELL}.covered()",
        f"{TWO_COINS_CELL}.paused()",
    ]
    button_labels = ["Show the picture", "Far away", "play"]
    with open_jupyterlab() as lab:
        lab.run_new_notebook("predict.ipynb", cell_sources)
        for explorer, label in zip(lab.iterate_explorers(uncover=False), button_labels):
            result = explorer.get_by_text("a = 0.7968").filter(visible=True)
            expect(result).to_have_count(0)
            explorer.get_by_role("button", name=label).press("Enter")
            expect(result).to_have_count(1)
            assert explorer.evaluate("node => node.contains(document.activeElement)")
        explorer.get_by_role("button", name="Reset").click()
        expect(explorer.get_by_role("status")).to_contain_text("Iteration 0 of")


def test_first_explorer_stays_in_viewport_and_reset_stops_playback():
    with open_jupyterlab() as lab:
        lab.open_notebook(lessons.ENGLISH_PATHS["00"].name)
        cell = lab.scroll_to_cell(1)
        cell.evaluate("node => node.scrollIntoView()")
        cell.locator(".cm-content").click()
        lab.page.keyboard.press("Shift+Enter")
        cell.locator(".emlib-grab").wait_for()
        lab.page.wait_for_timeout(1500)
        for selector in (".widget-slider", ".emlib-grab"):
            expect(cell.locator(selector).first).to_be_in_viewport(ratio=1)
        cell.get_by_role("button", name="play").click()
        expect(cell.get_by_role("status")).to_contain_text("Iteration")
        cell.get_by_role("button", name="Reset").click()
        assert cell.get_by_role("button", name="pause").count() == 0


def test_first_drag_in_long_lesson_moves_start_and_unpauses_explorer():
    with open_jupyterlab() as lab:
        lab.run_notebook(lessons.ENGLISH_PATHS["10"].name)
        explorer = next(lab.iterate_explorers())
        box = explorer.locator(".emlib-grab").bounding_box()
        record_drag(lab.page, explorer, box, duration_seconds=0.5, wait_seconds=0.7)
        expect(explorer.locator(".widget-readout").first).to_have_text("0.58")
        expect(explorer.get_by_label("iteration", exact=True)).to_have_value("12")
