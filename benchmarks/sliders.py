"""Time from a control's input to the new frame, in JupyterLab: python -m benchmarks.sliders

Latency is measured in the page, from the key press to the first animation frame after the DOM has
changed. For `interact`, that includes decoding the image. For the bare widget, a label changes.
"""

import base64
import io
import statistics

import numpy as np
from PIL import Image

from tests.support.drag_recording import DRAG_START_FRACTION, record_drag
from tests.support.jupyterlab import WIDGET_OUTPUT_SELECTOR, open_jupyterlab
from tools.paths import ENGLISH_LESSONS

from .memory import BYTES_PER_MB
from .tables import print_header, print_row

ROUND_TRIP_MS = 150
COIN_B_RGB = (0xD5, 0x5E, 0x00)

# These cells share a namespace, and must run in this order.
BARE_WIDGET_CELL = """
import ipywidgets as widgets, matplotlib.pyplot as plt, numpy as np, emlib
slider = widgets.FloatSlider(0.6, max=1, step=0.01)
label = widgets.Label("0.6")
slider.observe(lambda change: setattr(label, "value", str(change.new)), "value")
widgets.VBox([slider, label])"""
INTERACT_CELL = """
coins = emlib.TwoCoins([5, 9, 8, 4, 7], 10)
axis = np.linspace(0.002, 0.998, 121)
grid = np.meshgrid(axis, axis)
logliks = coins.loglik(grid)
levels = np.quantile(logliks, [0, 0.25, 0.45, 0.6, 0.72, 0.82, 0.89, 0.94, 0.97, 0.99, 1])

@widgets.interact(a=widgets.FloatSlider(0.6, min=0.01, max=0.99, step=0.01))
def draw_figure(a):
    fit = emlib.fit(coins, (a, 0.505))
    _, axes = plt.subplots(1, 3, figsize=(9, 3), layout="constrained")
    axes[0].contourf(*grid, logliks, levels)
    axes[0].plot(*np.transpose(fit.path), "o-")
    axes[0].set(xlabel="a", ylabel="b")
    axes[1].plot(fit.path, "o-")
    axes[1].set(xlabel="iteration", ylabel="estimate")
    axes[2].plot(fit.logliks, "o-")
    axes[2].set(xlabel="iteration", ylabel="log-likelihood")
    plt.show()"""
TWO_COINS_CELL = "emlib.explore(coins)"
GAUSSIAN_CELL = "emlib.explore(emlib.GaussianMixture(emlib.datasets.faithful(), 2))"

# Operates a slider handle or a button `inputCount` times. Returns the latency, in ms, of each
# input that changed the output.
MEASURE_LATENCIES_SCRIPT = """async (control, inputCount) => {
  const CHANGE_TIMEOUT_MS = 700;
  const END_MARGIN = 0.15;  // the slider reverses within this fraction of either end
  const INCREASE_KEYS = ['PageUp', 'ArrowRight'];
  const DECREASE_KEYS = ['PageDown', 'ArrowLeft'];
  const widget = control.closest('.jp-OutputArea-output > .widget-vbox');
  const getInteractImage = () => widget.querySelector('.widget-output img');

  function getOutput() {
    if (widget.querySelector('.widget-output')) return getInteractImage()?.src;
    return (widget.querySelector('.emlib-stage') ?? widget.lastChild).innerHTML;
  }

  // Resolves to whether the output changed before the timeout.
  function waitForOutputChange() {
    const previousOutput = getOutput();
    return new Promise(resolve => {
      const observer = new MutationObserver(() => {
        const output = getOutput();
        if (output && output !== previousOutput) finishWaiting(true);
      });
      function finishWaiting(hasChanged) {
        observer.disconnect();
        resolve(hasChanged);
      }
      const options = {subtree: true, childList: true, attributes: true, characterData: true};
      observer.observe(widget, options);
      setTimeout(() => finishWaiting(false), CHANGE_TIMEOUT_MS);
    });
  }

  function getSliderFraction() {
    const value = Number(control.getAttribute('aria-valuenow'));
    const min = Number(control.getAttribute('aria-valuemin'));
    const max = Number(control.getAttribute('aria-valuemax'));
    return (value - min) / (max - min);
  }

  const latencies = [];
  let keys = INCREASE_KEYS;
  for (let index = 0; index < inputCount; index++) {
    // The jitter spreads the inputs over one 17 ms animation frame.
    await new Promise(resolve => setTimeout(resolve, 50 + 17 * Math.random()));
    const outputChange = waitForOutputChange();
    const fraction = getSliderFraction();
    if (fraction > 1 - END_MARGIN) keys = DECREASE_KEYS;
    else if (fraction < END_MARGIN) keys = INCREASE_KEYS;
    const key = keys[index % keys.length];

    const startTime = performance.now();
    if (control.tagName === 'BUTTON') control.click();
    else control.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
    if (!await outputChange) continue;
    await getInteractImage()?.decode().catch(() => {});
    await new Promise(requestAnimationFrame);
    latencies.push(performance.now() - startTime);
  }
  return latencies;
}"""


def measure_latencies_ms(control, input_count):
    return control.evaluate(MEASURE_LATENCIES_SCRIPT, input_count)


def measure_median_latency_ms(slider_handle, input_count=30):
    return statistics.median(measure_latencies_ms(slider_handle, input_count))


def benchmark_drag_with_latency():
    title = f"A constant-speed drag with a {ROUND_TRIP_MS} ms round trip"
    print_header(title, "", "frames per second", "out of order", "last frame after last move")
    with open_jupyterlab(round_trip_seconds=ROUND_TRIP_MS / 1000) as lab:
        # The semicolon suppresses the bare widget, whose cell is needed only for its imports.
        cell_sources = [BARE_WIDGET_CELL + ";", INTERACT_CELL, TWO_COINS_CELL, GAUSSIAN_CELL]
        lab.run_new_notebook("latency.ipynb", cell_sources)
        for workload, cell_source, selector in [
            ("`interact`", INTERACT_CELL, ".noUi-base"),
            ("two coins, by a slider", TWO_COINS_CELL, ".noUi-base"),
            ("two coins, in the plot", TWO_COINS_CELL, ".emlib-grab"),
            ("a Gaussian's mean, in the plot", GAUSSIAN_CELL, ".emlib-grab"),
        ]:
            cell = lab.scroll_to_cell(cell_sources.index(cell_source))
            widget = cell.locator(WIDGET_OUTPUT_SELECTOR)
            widget.scroll_into_view_if_needed()
            lab.page.wait_for_timeout(1500)
            box = widget.locator(selector).first.bounding_box()
            if cell_source == GAUSSIAN_CELL:  # stay within the range of the mean's slider
                box["x"] += 0.2 * box["width"]
                box["width"] *= 0.6
            else:  # move the slider's handle, or the start marker, to the drag's first point
                x = box["x"] + DRAG_START_FRACTION * box["width"]
                lab.page.mouse.click(x, box["y"] + box["height"] / 2)
                lab.page.wait_for_timeout(1500)
            print_drag_statistics(workload, record_drag(lab.page, widget, box))


def print_drag_statistics(workload, recording):
    times_ms = recording.frame_times_ms
    frame_rate = 1000 * (len(times_ms) - 1) / (times_ms[-1] - times_ms[0])
    out_of_order_count = (np.diff(recording.marker_positions) < 0).sum()
    final_delay_ms = times_ms[-1] - recording.last_move_time_ms
    print_row(workload, f"{frame_rate:.0f}", out_of_order_count, f"{final_delay_ms:.0f} ms")


def benchmark_against_peers(lab):
    """Return the bare widget's latency, and the slider handle of the two-coin explorer."""
    lab.run_new_notebook("peers.ipynb", [BARE_WIDGET_CELL, INTERACT_CELL, TWO_COINS_CELL])
    names = ["bare widget", "`interact`", "`emlib.explore`"]
    latencies_ms = []
    for cell_index in range(len(names)):
        slider_handle = lab.scroll_to_cell(cell_index).locator(".noUi-handle").first
        slider_handle.scroll_into_view_if_needed()
        lab.page.wait_for_timeout(1000)
        latencies_ms.append(measure_median_latency_ms(slider_handle, input_count=100))
    bare_ms, interact_ms, _ = latencies_ms

    columns = "", "median", "× bare round trip", "× faster than `interact`"
    print_header("Two coins, three panels", *columns)
    for name, latency_ms in zip(names, latencies_ms):
        ratios = f"{latency_ms / bare_ms:.2f}", f"{interact_ms / latency_ms:.1f}"
        print_row(name, f"{latency_ms:.0f} ms", *ratios)
    return bare_ms, slider_handle


def benchmark_flicker(lab, slider_handle):
    """Record the screen during 100 inputs, and count the frames that lack the line for b."""
    slider_handle.evaluate("node => node.closest('.widget-vbox').scrollIntoView({block: 'center'})")
    encoded_frames = []
    cdp_session = lab.page.context.new_cdp_session(lab.page)

    def store_frame(event):
        encoded_frames.append(event["data"])
        cdp_session.send("Page.screencastFrameAck", {"sessionId": event["sessionId"]})

    cdp_session.on("Page.screencastFrame", store_frame)
    cdp_session.send("Page.startScreencast", {"format": "png"})
    measure_latencies_ms(slider_handle, input_count=100)
    cdp_session.send("Page.stopScreencast")

    pixel_counts = np.array([count_pixels(frame, COIN_B_RGB) for frame in encoded_frames])
    blank_frame_count = (pixel_counts < np.median(pixel_counts) / 3).sum()
    print(f"\nFrames with no line drawn: {blank_frame_count} of {len(pixel_counts)}.")


def count_pixels(base64_png, rgb):
    image = Image.open(io.BytesIO(base64.b64decode(base64_png))).convert("RGB")
    return (np.array(image) == rgb).all(axis=-1).sum()


def benchmark_kernel_memory(lab, slider_handle, input_count=1000):
    (kernel,) = lab.get_kernel_processes()
    initial_rss = kernel.memory_info().rss
    measure_latencies_ms(slider_handle, input_count)
    growth_mb = (kernel.memory_info().rss - initial_rss) / BYTES_PER_MB
    print(f"Kernel memory growth over {input_count:,} slider inputs: {growth_mb:.1f} MB.")


def benchmark_lesson_explorers(lab, bare_ms):
    columns = "lesson and explorer", "slowest slider", "× bare round trip", "slowest button"
    print_header("Every explorer", *columns)
    for lesson_path in ENGLISH_LESSONS:
        lab.run_notebook(lesson_path.name)
        for explorer_number, explorer in enumerate(lab.iterate_explorers(), start=1):
            button_latencies_ms = []
            for button in explorer.locator(".emlib-row button:visible").all():
                button_latencies_ms += measure_latencies_ms(button, input_count=1)
            slider_handles = explorer.locator(".noUi-handle:visible").all()
            slowest_slider_ms = max(map(measure_median_latency_ms, slider_handles))
            print_row(
                f"{lesson_path.name[:2]}, {explorer_number}",
                f"{slowest_slider_ms:.0f} ms",
                f"{slowest_slider_ms / bare_ms:.2f}",
                f"{max(button_latencies_ms):.0f} ms" if button_latencies_ms else "",
            )


def main():
    benchmark_drag_with_latency()
    with open_jupyterlab() as lab:
        bare_ms, slider_handle = benchmark_against_peers(lab)
        benchmark_flicker(lab, slider_handle)
        benchmark_kernel_memory(lab, slider_handle)
        benchmark_lesson_explorers(lab, bare_ms)


if __name__ == "__main__":
    main()
