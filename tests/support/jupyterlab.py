"""Drive JupyterLab in Chromium, for the tests and the benchmarks."""

import contextlib
import os
import secrets
import shutil

import nbformat
import psutil
from playwright.sync_api import sync_playwright

from tests.support.jupyter_server import run_jupyter_server
from tests.support.latency_proxy import run_latency_proxy
from tools.run_notebooks import NOTEBOOK_METADATA, is_widget_output

BROWSER_COMMANDS = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, BROWSER_COMMANDS)), None)
VIEWPORT = {"width": 1280, "height": 720}
PAGE_TIMEOUT_MS = 90_000
NOTEBOOK_PANEL = "window.jupyterapp.shell.currentWidget"  # a JavaScript expression
WIDGET_OUTPUT_SELECTOR = ".jp-OutputArea-output > .widget-vbox"


@contextlib.contextmanager
def open_jupyterlab(
    device_scale_factor=1,
    home_directory=None,
    app="jupyterlab",
    round_trip_seconds=0,
    has_touch=False,
    settings_directory="binder",
):
    """Yield a JupyterLabDriver. A proxy adds `round_trip_seconds` of latency to its connection."""
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(run_jupyter_server(home_directory, app, settings_directory))
        if round_trip_seconds:
            proxy_url = stack.enter_context(run_latency_proxy(server.url, round_trip_seconds))
            server = server._replace(url=proxy_url)
        playwright = stack.enter_context(sync_playwright())
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(
            viewport=VIEWPORT, device_scale_factor=device_scale_factor, has_touch=has_touch
        )
        page.set_default_timeout(PAGE_TIMEOUT_MS)
        yield JupyterLabDriver(page, server)
        browser.close()


class JupyterLabDriver:
    """A Playwright `page` that shows a JupyterServer. Methods act on the active notebook."""

    def __init__(self, page, server):
        self.page = page
        self.server = server

    def execute_command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def get_kernel_processes(self):
        children = psutil.Process(self.server.pid).children()
        return [process for process in children if "ipykernel_launcher" in process.cmdline()]

    def open_notebook(self, name, close_current=True):
        """`close_current` first closes the active notebook and shuts down its kernel."""
        if self.page.url == "about:blank":
            self.page.goto(self.server.get_notebook_url(name))
        else:
            if close_current:
                self.page.evaluate(
                    f"async () => {{ await {NOTEBOOK_PANEL}.sessionContext.shutdown(); "
                    f"{NOTEBOOK_PANEL}.dispose() }}"
                )
            self.execute_command("docmanager:open", path=f"notebooks/{name}")
        self.page.wait_for_function(
            f"window.jupyterapp && {NOTEBOOK_PANEL}?.context?.path.endsWith('{name}') "
            f"&& {NOTEBOOK_PANEL}.sessionContext.session?.kernel?.status === 'idle'"
        )
        self.execute_command("apputils:dismiss-notification")

    def reload_page(self):
        self.page.reload()
        self.page.wait_for_function(f"window.jupyterapp && {NOTEBOOK_PANEL}?.context?.isReady")

    def run_all_cells(self):
        self.execute_command("notebook:run-all-cells")

    def run_notebook(self, name):
        self.open_notebook(name)
        self.run_all_cells()

    def run_new_notebook(self, name, cell_sources):
        cells = [nbformat.v4.new_code_cell(source.strip()) for source in cell_sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata=NOTEBOOK_METADATA)
        nbformat.write(notebook, self.server.notebook_directory / name)
        self.run_notebook(name)

    def select_cell(self, index):
        self.page.evaluate(f"{NOTEBOOK_PANEL}.content.activeCellIndex = {index}")

    def get_cell_outputs(self):
        """Return each cell's list of outputs, in the notebook format."""
        cells = self.page.evaluate(f"{NOTEBOOK_PANEL}.content.model.toJSON().cells")
        return [cell.get("outputs", []) for cell in cells]

    def scroll_to_cell(self, index):
        """Return the cell's locator. JupyterLab renders only the cells in the viewport."""
        self.page.evaluate(f"{NOTEBOOK_PANEL}.content.scrollToItem({index}, 'center')")
        attribute = f"data-{secrets.token_hex(4)}"
        self.page.evaluate(
            f"{NOTEBOOK_PANEL}.content.widgets[{index}].node.setAttribute('{attribute}', '')"
        )
        return self.page.locator(f"[{attribute}]")

    def iterate_explorers(self, uncover=True):
        """Scroll to each explorer widget in turn, and yield its locator."""
        for index, outputs in enumerate(self.get_cell_outputs()):
            if not any(map(is_widget_output, outputs)):
                continue
            explorer = self.scroll_to_cell(index).locator(WIDGET_OUTPUT_SELECTOR)
            explorer.locator(".emlib-panel img").last.wait_for(state="attached")
            self.page.wait_for_timeout(300)
            explorer.evaluate("node => node.scrollIntoView({block: 'center'})")
            cover_button = explorer.locator(".emlib-cover")
            if uncover and cover_button.is_visible():
                cover_button.click()
                cover_button.wait_for(state="hidden")
            self.page.wait_for_timeout(200)
            yield explorer

    def drag_slider(self, slider, fraction, release=True):
        """Drag the handle of `slider` with the mouse to `fraction` of its track."""
        track_box = slider.locator(".noUi-base").bounding_box()
        handle_x, handle_y = get_center(slider.locator(".noUi-handle").bounding_box())
        self.page.mouse.move(handle_x, handle_y)
        self.page.mouse.down()
        self.page.mouse.move(track_box["x"] + fraction * track_box["width"], handle_y, steps=6)
        if release:
            self.page.mouse.up()

    def wait_for_idle_kernel(self):
        """Check twice, because the kernel is briefly idle between two widget messages."""
        for _ in range(2):
            self.page.wait_for_timeout(60)
            self.page.wait_for_function(
                f"{NOTEBOOK_PANEL}.sessionContext.session.kernel.status === 'idle'"
            )


def get_center(box):
    """Return the (x, y) center of a Playwright bounding box."""
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
