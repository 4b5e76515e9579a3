"""The lessons' explorers in JupyterLab, operated with the mouse and the keyboard."""

import pytest
from playwright.sync_api import expect

from tests.support import lessons
from tests.support.jupyterlab import VIEWPORT, open_jupyterlab

pytestmark = pytest.mark.usefixtures("browser")

MAX_EXPLORER_HEIGHT = 590  # the pixels available to a notebook in a 720-pixel viewport
SMALL_VIEWPORT = {"width": 1024, "height": 768}
FIND_OVERFLOWING_TEXT_SCRIPT = """cell => {
  const overflowsHorizontally = node =>
    node.offsetParent && node.scrollWidth > node.clientWidth + 1;
  const hasMultipleLines = node => {
    const range = document.createRange();
    range.selectNodeContents(node);
    const fontSize = parseFloat(getComputedStyle(node).fontSize);
    return range.getBoundingClientRect().height > 2 * fontSize;
  };
  const codeBlocks = [...cell.querySelectorAll('.cm-scroller, pre')];
  const tableHeaders = [...cell.querySelectorAll('thead th, tr:first-child > th')];
  return [...codeBlocks.filter(overflowsHorizontally), ...tableHeaders.filter(hasMultipleLines)]
    .map(node => node.textContent);
}"""


@pytest.fixture(scope="module")
def lab():
    with open_jupyterlab(device_scale_factor=2) as driver:
        yield driver


def run_lesson_without_errors(lab, lesson_number):
    lab.run_notebook(lessons.ENGLISH_PATHS[lesson_number].name)
    for outputs in lab.get_cell_outputs():
        assert [output for output in outputs if output["output_type"] == "error"] == []


def assert_slider_drag_updates_explorer(lab, explorer):
    """Drag the first slider and, if that does not change both the status and the plot, the last."""
    status = explorer.get_by_role("status")
    plot = explorer.locator(".emlib-picture")
    initial_status = status.text_content()
    initial_pixels = plot.screenshot()
    sliders = explorer.locator(".widget-slider:visible")
    for slider, fraction in [(sliders.first, 0), (sliders.last, 0.1)]:
        lab.drag_slider(slider, fraction, release=False)  # it must update before the release
        lab.wait_for_idle_kernel()
        changed = status.text_content() != initial_status and plot.screenshot() != initial_pixels
        lab.page.mouse.up()
        if changed:
            break
    assert changed


def assert_plot_click_updates_sliders(explorer):
    readouts = explorer.locator(".widget-readout")
    for drag_area in explorer.locator(".emlib-grab").all():
        for fraction in (0.3, 0.6):
            previous_values = readouts.all_text_contents()
            box = drag_area.bounding_box()
            drag_area.click(position={"x": fraction * box["width"], "y": fraction * box["height"]})
            expect(readouts).not_to_have_text(previous_values)


@pytest.mark.parametrize("lesson_number", lessons.ENGLISH_PATHS)
def test_every_explorer_fits_viewport_and_responds_to_mouse(lab, lesson_number):
    run_lesson_without_errors(lab, lesson_number)
    explorer_count = 0
    for explorer in lab.iterate_explorers():
        status_box = explorer.get_by_role("status").bounding_box()
        height = status_box["y"] + status_box["height"] - explorer.bounding_box()["y"]
        assert height < MAX_EXPLORER_HEIGHT
        assert_slider_drag_updates_explorer(lab, explorer)
        assert_plot_click_updates_sliders(explorer)
        expect(explorer.get_by_role("alert")).to_have_count(0)
        explorer_count += 1
    expect(lab.page.locator("[data-mjx-error]")).to_have_count(0)
    assert explorer_count == len(lessons.run_lesson(lesson_number)[1])


def test_keyboard_operates_sliders_buttons_and_text_input(lab):
    run_lesson_without_errors(lab, "01")
    explorers = lab.iterate_explorers()
    stepper = next(explorers)
    stepper.locator(".noUi-handle").first.focus()
    for key in ("ArrowRight", "Tab", "Tab", "ArrowLeft"):
        lab.page.keyboard.press(key)
    expect(stepper.get_by_role("status")).to_contain_text("a = 0.61, b = 0.49")
    for key in ("Tab", "Tab", "Enter"):  # past the slider's readout, to the E-step button
        lab.page.keyboard.press(key)
    expect(stepper.get_by_role("status")).to_contain_text("E-step 1")

    *_, toss_explorer = explorers
    toss_explorer.locator("textarea").fill("正正正正\n反反反反")
    expect(toss_explorer.get_by_role("status")).to_contain_text("a = 1.0000; b = 0.0000")
    toss_explorer.locator("textarea").fill("<b>H</b>")
    expect(toss_explorer.get_by_role("alert")).to_contain_text("Line 1, character 1: '<'")


def test_play_button_and_iteration_slider_step_through_run(lab):
    run_lesson_without_errors(lab, "05")
    explorer = next(lab.iterate_explorers())
    status = explorer.get_by_role("status")
    explorer.get_by_label("play").press("Enter")
    expect(status).to_contain_text("Iteration ")
    expect(status).to_contain_text("Converged")
    expect(explorer.get_by_label("play")).to_be_focused()

    iteration_slider = explorer.get_by_label("iteration", exact=True)
    iteration_slider.press("Home")
    iteration_slider.press("ArrowRight")
    expect(status).to_contain_text("Iteration 1 of")
    expect(status).to_contain_text("-1034.1786")


def test_run_to_end_button_keeps_focus(lab):
    run_lesson_without_errors(lab, "06")
    explorer = next(lab.iterate_explorers())
    button = explorer.get_by_text("Run to the end")
    button.press("Enter")
    expect(explorer.get_by_role("status")).not_to_contain_text("Still moving")
    expect(button).to_be_focused()
    expect(button).to_have_css("outline-style", "solid")


def get_font_sizes(explorer):
    selectors = ["td", ".widget-readout", "button", ".emlib-caption", ".emlib-status"]
    script = "node => parseFloat(getComputedStyle(node).fontSize)"
    return [explorer.locator(selector).first.evaluate(script) for selector in selectors]


def test_explorer_scales_with_presentation_mode_and_viewport(lab):
    run_lesson_without_errors(lab, "01")
    explorers = lab.iterate_explorers()
    stepper = next(explorers)
    normal_sizes = get_font_sizes(stepper)
    lab.execute_command("application:toggle-presentation-mode")
    presentation_sizes = get_font_sizes(stepper)
    lab.page.set_viewport_size(SMALL_VIEWPORT)
    assert stepper.locator(".emlib-table").evaluate("node => node.scrollWidth <= node.clientWidth")
    lab.execute_command("application:toggle-presentation-mode")
    for normal_size, presentation_size in zip(normal_sizes, presentation_sizes):
        assert presentation_size > 1.15 * normal_size

    explorer = next(explorers)
    lab.execute_command("application:toggle-left-area")
    for viewport_width, viewport_height in [(1920, 1080), (1024, 768), (390, 844), (1280, 720)]:
        lab.page.set_viewport_size({"width": viewport_width, "height": viewport_height})
        lab.page.wait_for_timeout(500)
        explorer_width = explorer.bounding_box()["width"]
        plot_width = explorer.locator(".emlib-picture").bounding_box()["width"]
        drag_area_width = explorer.locator(".emlib-grab").bounding_box()["width"]
        assert explorer_width > 0.7 * viewport_width
        assert plot_width > 0.98 * explorer_width
        assert drag_area_width > max(190, explorer_width / 4)
    lab.execute_command("application:toggle-left-area")


@pytest.mark.parametrize("lesson_number", lessons.ENGLISH_PATHS)
def test_code_and_table_headers_fit_small_viewport(lab, lesson_number):
    lab.page.set_viewport_size(SMALL_VIEWPORT)
    lab.open_notebook(lessons.ENGLISH_PATHS[lesson_number].name)
    overflowing_text = []
    for index in range(len(lab.get_cell_outputs())):
        overflowing_text += lab.scroll_to_cell(index).evaluate(FIND_OVERFLOWING_TEXT_SCRIPT)
    lab.page.set_viewport_size(VIEWPORT)
    assert overflowing_text == []


def test_column_names_are_not_rendered_as_html_or_math(lab):
    column_names = ["$a$ <i>x</i>", "等待"]
    cell_sources = [
        "import emlib, pandas as pd\n"
        f"table = pd.DataFrame(emlib.datasets.faithful(), columns={column_names})\n"
        "model = emlib.GaussianMixture(table, 2)\n"
        "emlib.fit(model)",
        "emlib.explore(model)",
    ]
    lab.run_new_notebook("column-names.ipynb", cell_sources)
    for index in (0, 1):
        output = lab.scroll_to_cell(index).locator(".jp-OutputArea")
        for column_name in column_names:
            expect(output).to_contain_text(column_name)
        lab.page.wait_for_timeout(1000)  # MathJax typesets asynchronously
        expect(output.locator("mjx-container, i:text-is('x')")).to_have_count(0)
