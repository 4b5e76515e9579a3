"""Time from page load to a handout's first response to a button: python -m benchmarks.handouts"""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.jupyterlab import CHROMIUM
from tools.handouts.site import build_site
from tools.paths import CHINESE_LESSONS, ENGLISH_LESSONS

from .tables import print_header, print_row

# Waits for the last explorer to render, and clicks its buttons in turn until its plot changes.
# Returns the milliseconds since navigation began.
TIME_FIRST_RESPONSE_SCRIPT = """async () => {
  const MAX_CLICK_COUNT = 30;
  const explorer = [...document.querySelectorAll('.emlib-explorer')].at(-1);
  const getPlotHtml = () => explorer.querySelector('.emlib-stage')?.innerHTML;
  const waitForAnimationFrame = () => new Promise(requestAnimationFrame);
  while (!getPlotHtml()) await waitForAnimationFrame();
  const initialHtml = getPlotHtml();
  const buttons = explorer.querySelectorAll('.emlib-row button');
  for (let index = 0; getPlotHtml() === initialHtml && index < MAX_CLICK_COUNT; index++) {
    buttons[index % buttons.length].click();
    await waitForAnimationFrame();
  }
  return performance.now();
}"""


def main():
    with tempfile.TemporaryDirectory() as temporary_directory, sync_playwright() as playwright:
        site_directory = Path(temporary_directory)
        start_time = time.perf_counter()
        build_site(ENGLISH_LESSONS + CHINESE_LESSONS, site_directory)
        build_seconds = time.perf_counter() - start_time

        print_header(f"Handouts, built in {build_seconds:.0f} s", "page", "size", "first response")
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        for path in sorted(site_directory.rglob("[0-9]*.html")):
            page = browser.new_page()
            page.goto(path.as_uri())
            response_ms = page.evaluate(TIME_FIRST_RESPONSE_SCRIPT)
            page.close()
            size_mb = path.stat().st_size / 1e6
            print_row(
                path.relative_to(site_directory), f"{size_mb:.1f} MB", f"{response_ms:.0f} ms"
            )


if __name__ == "__main__":
    main()
