"""Drag at a constant speed and record the frames displayed, for the tests and the benchmarks."""

from typing import NamedTuple

import numpy as np

DRAG_START_FRACTION = 0.08  # of the box's width
DRAG_LENGTH_FRACTION = 0.84
START_MARKER_SELECTOR = 'path[stroke-width="15"]'

# Dispatches one move per animation frame, as a real mouse does. Playwright's moves are slower.
RECORD_DRAG_SCRIPT = """async (widget, {x, y, distance, durationMs, waitMs, markerSelector}) => {
  const getMarkerPath = () => widget.querySelector(markerSelector)?.getAttribute('d');
  const getFrameKey = () => widget.querySelector('.widget-output img')?.src ?? getMarkerPath();
  const recording = {frameTimes: [], markerPositions: [], lastMoveTime: 0};
  const target = document.elementFromPoint(x, y);
  const startTime = performance.now();
  let now = startTime;
  let previousFrameKey = getFrameKey();
  let progress = 0;
  while (now < startTime + durationMs + waitMs) {
    await new Promise(requestAnimationFrame);
    now = performance.now();
    const frameKey = getFrameKey();
    if (frameKey && frameKey !== previousFrameKey) {
      recording.frameTimes.push(now);
      recording.markerPositions.push(parseFloat(getMarkerPath()?.slice(1)));  // "M<x> <y>..."
      previousFrameKey = frameKey;
    }
    if (progress < 1) {
      progress = Math.min(1, (now - startTime) / durationMs);
      recording.lastMoveTime = now;
      const clientX = x + progress * distance;
      const eventOptions = {clientX, clientY: y, pointerId: 1, buttons: 1, bubbles: true};
      target.dispatchEvent(new PointerEvent('pointermove', eventOptions));
      target.dispatchEvent(new MouseEvent('mousemove', eventOptions));
    }
  }
  return recording;
}"""


class DragRecording(NamedTuple):
    frame_times_ms: np.ndarray
    marker_positions: np.ndarray  # the start marker's x in each frame; NaN if there is no marker
    last_move_time_ms: float


def record_drag(page, widget, box, duration_seconds=2.0, wait_seconds=1.5):
    """Drag across `box` from left to right, and record the frames that `widget` displays.

    The mouse button is held for `wait_seconds` before the first move and after the last.
    """
    x = box["x"] + DRAG_START_FRACTION * box["width"]
    y = box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.wait_for_timeout(1000 * wait_seconds)
    options = {
        "x": x,
        "y": y,
        "distance": DRAG_LENGTH_FRACTION * box["width"],
        "durationMs": 1000 * duration_seconds,
        "waitMs": 1000 * wait_seconds,
        "markerSelector": START_MARKER_SELECTOR,
    }
    recording = widget.evaluate(RECORD_DRAG_SCRIPT, options)
    page.mouse.up()
    return DragRecording(
        frame_times_ms=np.array(recording["frameTimes"], dtype=float),
        marker_positions=np.array(recording["markerPositions"], dtype=float),
        last_move_time_ms=recording["lastMoveTime"],
    )
