"""Explorers and typed tosses persist across a cell re-run, a page reload and a restart."""

import pytest
from playwright.sync_api import expect

from emlib.views.saved_output import SAVED_NOTICE
from tests.support import lessons
from tests.support.jupyterlab import NOTEBOOK_PANEL, open_jupyterlab

pytestmark = pytest.mark.usefixtures("browser")

LESSON_NAMES = {number: path.name for number, path in lessons.ENGLISH_PATHS.items()}
TYPED_TOSSES = "\n".join(["HHHHHHHHHT", "HTTTTTTTTH"] * 10)
DELAY_SHORT_TIMERS_SCRIPT = """
const originalSetTimeout = setTimeout;
setTimeout = (callback, delayMs, ...args) =>
  originalSetTimeout(callback, delayMs == 100 ? 4000 : delayMs, ...args);
"""


def find_explorer_cell_indices(lab):
    cell_outputs = lab.get_cell_outputs()
    return [index for index, outputs in enumerate(cell_outputs) if "emlib-saved" in str(outputs)]


def assert_static_images_replace_widgets(lab, expected_count):
    cell_indices = find_explorer_cell_indices(lab)
    assert len(cell_indices) == expected_count
    for index in cell_indices:
        cell = lab.scroll_to_cell(index)
        expect(cell.locator("img:visible")).to_have_count(1)
        expect(cell.get_by_text(SAVED_NOTICE)).to_be_visible()
        expect(cell.locator(".jupyter-widgets:visible")).to_have_count(0)
        expect(cell.get_by_text("widget").filter(visible=True)).to_have_count(0)


def test_static_images_and_typed_tosses_persist_across_server_restart(tmp_path):
    with open_jupyterlab(home_directory=tmp_path) as lab:
        for lesson_number in ("00", "01"):
            lab.run_notebook(LESSON_NAMES[lesson_number])
            *_, last_explorer = lab.iterate_explorers()
            expect(lab.page.get_by_text(SAVED_NOTICE).filter(visible=True)).to_have_count(0)
            if lesson_number == "01":
                last_explorer.locator("textarea").fill(TYPED_TOSSES)
                expect(last_explorer).to_contain_text("20 sets, of 10 tosses each")
                lab.wait_for_idle_kernel()
            lab.execute_command("docmanager:save")

    with open_jupyterlab(home_directory=tmp_path) as lab:
        for lesson_number, explorer_count in [("00", 1), ("01", 4)]:
            lab.open_notebook(LESSON_NAMES[lesson_number])
            assert_static_images_replace_widgets(lab, explorer_count)
        last_cell = lab.scroll_to_cell(find_explorer_cell_indices(lab)[-1])
        expect(last_cell).to_contain_text(TYPED_TOSSES)

        lab.run_all_cells()
        *_, last_explorer = lab.iterate_explorers()
        expect(last_explorer.locator("textarea")).to_have_value(TYPED_TOSSES)
        toss_files = lab.server.notebook_directory.glob("my-tosses-*")
        assert [path.read_text() for path in toss_files] == [TYPED_TOSSES]

        lab.page.evaluate(f"{NOTEBOOK_PANEL}.sessionContext.restartKernel()")
        assert_static_images_replace_widgets(lab, 4)


@pytest.mark.parametrize(
    ("lesson_number", "explorer_index", "expected_summary"),
    [("01", 3, "20 sets"), ("02", 2, "200 single tosses")],
)
def test_typed_tosses_persist_across_cell_rerun_and_page_reload(
    lesson_number, explorer_index, expected_summary
):
    with open_jupyterlab() as lab:
        lab.run_notebook(LESSON_NAMES[lesson_number])
        cell_index = find_explorer_cell_indices(lab)[explorer_index]
        cell = lab.scroll_to_cell(cell_index)
        textarea = cell.locator(".emlib-explorer textarea")
        textarea.fill(TYPED_TOSSES[:-5])
        lab.drag_slider(cell.locator(".widget-slider").first, 0.8)
        textarea.click()
        textarea.press("Control+End")
        textarea.press_sequentially(TYPED_TOSSES[-5:])
        lab.select_cell(cell_index)
        lab.execute_command("notebook:run-cell")
        for _ in range(2):  # after the re-run, and then after the reload
            cell = lab.scroll_to_cell(cell_index)
            textarea = cell.locator(".emlib-explorer textarea")
            expect(textarea).to_have_value(TYPED_TOSSES)
            expect(cell.locator(".emlib-explorer")).to_contain_text(expected_summary)
            assert textarea.evaluate("node => node.scrollHeight <= node.clientHeight")
            lab.execute_command("docmanager:save")
            lab.reload_page()


def test_explorers_reconnect_after_page_reload_under_load():
    """Simulate load by suspending three kernels and delaying the page's 100 ms timers."""
    with open_jupyterlab() as lab:
        for lesson_number in ("01", "02", "04"):
            lab.open_notebook(LESSON_NAMES[lesson_number], close_current=False)
            lab.run_all_cells()
            lab.wait_for_idle_kernel()
            lab.execute_command("docmanager:save")
        lab.page.wait_for_timeout(1500)  # for JupyterLab to save its list of open tabs
        lab.page.add_init_script(DELAY_SHORT_TIMERS_SCRIPT)
        for kernel in lab.get_kernel_processes():
            kernel.suspend()
        try:
            lab.reload_page()
            lab.page.wait_for_timeout(2000)
        finally:
            for kernel in lab.get_kernel_processes():
                kernel.resume()

        for lesson_number in ("04", "01", "02"):
            lab.open_notebook(LESSON_NAMES[lesson_number], close_current=False)
            for cell_index in find_explorer_cell_indices(lab):
                explorer = lab.scroll_to_cell(cell_index).locator(".emlib-explorer")
                expect(explorer).to_be_visible()
            plot = explorer.locator(".emlib-picture")
            previous_html = plot.inner_html()
            explorer.locator(".noUi-handle").first.press("PageUp")
            expect(plot).not_to_have_js_property("innerHTML", previous_html)


def test_cell_rerun_retains_under_one_megabyte_and_reset_restores_exact_start():
    rerun_count = 80  # the first few also fill the scene cache, which is bounded
    cell_sources = [
        "import emlib\nmodel = emlib.GaussianMixture(emlib.datasets.faithful()[:, 1], 2)\n"
        "emlib.explore(model, ([0.5, 0.5], [70.1, 70.4], [200, 200]))",
        "emlib.explore(emlib.TwoCoins([5, 9, 8, 4, 7], 10))",
    ]
    with open_jupyterlab() as lab:
        lab.run_new_notebook("rerun.ipynb", cell_sources)
        (kernel,) = lab.get_kernel_processes()
        initial_rss = kernel.memory_info().rss
        lab.select_cell(1)
        for _ in range(rerun_count):
            lab.execute_command("notebook:run-cell")
        assert kernel.memory_info().rss - initial_rss < rerun_count * 1e6

        first_explorer = next(lab.iterate_explorers())
        first_explorer.get_by_text("Reset").click()
        lab.wait_for_idle_kernel()
        expect(first_explorer.get_by_role("status")).to_contain_text("-1034.00")
