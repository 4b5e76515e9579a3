"""The widget that displays an explorer's plot. plot_widget.js is its front end."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ..i18n import translate_message

Request = dict[str, Any]
MAX_QUEUE_DELAY_MS = 100  # a request that was queued for longer is skipped, as a newer one follows


class PlotWidget(anywidget.AnyWidget):
    """Displays the static `scene` and the current `frame`, and forwards the browser's requests.

    A request has one of three forms:
        {"uncover": True}
        {"iteration": an integer, or None for the last}
        {"pointerDown": the event that began a drag, "position": [x, y], "released": optional}
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    scene = traitlets.Dict().tag(sync=True)
    frame = traitlets.Dict().tag(sync=True)
    covered = traitlets.Bool(False).tag(sync=True)
    labels = traitlets.Dict().tag(sync=True)

    def __init__(self, handle_request: Callable[[Request], None]) -> None:
        labels = {
            "play": translate_message("play"),
            "pause": translate_message("pause"),
            "iteration": translate_message("iteration"),
            "uncover": translate_message("Show the picture"),
        }
        super().__init__(labels=labels)
        self._handle_request = handle_request
        self._min_delay_ms = 0.0
        self.add_class("mathjax_ignore")
        self.on_msg(self._receive_request)

    def _receive_request(self, _widget: object, request: Request, _buffers: object) -> None:
        received_at_ms = 1000 * time.monotonic()
        # This includes the constant offset between the two clocks, which cancels below.
        delay_ms = received_at_ms - request["sentAtMs"]
        if request["pendingCount"] == 0:
            self._min_delay_ms = delay_ms
        else:
            self._min_delay_ms = min(self._min_delay_ms, delay_ms)
        skipped = delay_ms > self._min_delay_ms + MAX_QUEUE_DELAY_MS
        try:
            if not skipped:
                self._handle_request(request)
        finally:
            duration_ms = 1000 * time.monotonic() - received_at_ms
            self.send({"viewId": request["viewId"], "skipped": skipped, "durationMs": duration_ms})
