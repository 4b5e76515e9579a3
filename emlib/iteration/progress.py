"""One line of progress for a long fit. The environment variable EMLIB_PROGRESS=0 disables it."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

REPORT_DELAY_SECONDS = 2.0  # of CPU time, so that waiting for a busy machine does not count
REPORT_INTERVAL_SECONDS = 0.5


class ProgressLine:
    def __init__(self) -> None:
        self.start_time = time.monotonic()
        self.start_cpu_time = time.thread_time()
        self.next_report_time = self.start_time + REPORT_INTERVAL_SECONDS
        self.step_count = 0
        self.text = ""

    def update(self) -> None:
        self.step_count += 1
        now = time.monotonic()
        if now < self.next_report_time:
            return
        self.next_report_time = now + REPORT_INTERVAL_SECONDS
        if time.thread_time() - self.start_cpu_time >= REPORT_DELAY_SECONDS:
            elapsed = now - self.start_time
            self.text = f"EM, {elapsed:.0f} s: step {self.step_count:,} (interrupt to stop)"
            print(f"\r{self.text}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self.text:
            print(f"\r{' ' * len(self.text)}\r", end="", file=sys.stderr, flush=True)


_active_line: ContextVar[ProgressLine | None] = ContextVar("active_line", default=None)


@contextmanager
def show_progress() -> Iterator[None]:
    """Report on the steps taken inside the block, and erase the report afterwards."""
    line = None if os.environ.get("EMLIB_PROGRESS") == "0" else ProgressLine()
    token = _active_line.set(line)
    try:
        yield
    finally:
        _active_line.reset(token)
        if line:
            line.erase()


def count_step() -> None:
    line = _active_line.get()
    if line:
        line.update()
