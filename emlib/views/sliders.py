"""A slider that can hold a value between two of its steps."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

MIN_STEP = 1e-5  # the browser's slider keeps seven decimals, so smaller steps need a `scale`
STEP_TOLERANCE = 1e-6  # a difference below this fraction of a step is rounding error
ECHO_TIMEOUT_SECONDS = 1.5  # how long the browser may take to send a value back
MAX_SENT_VALUES = 150
MIN_STEP_COUNT = 50
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Slider(widgets.FloatSlider):
    """A slider whose `exact_value` keeps the assigned number until the user moves the handle.

    The browser rounds `value` to a multiple of `step`. `value`, `min`, `max` and `step` are in
    units of `scale`.
    """

    value: float

    def __init__(self, label: str, value: float, low: float, high: float, step: float) -> None:
        exponent = 0
        description = label
        if step < MIN_STEP:
            exponent = math.floor(math.log10(step)) + 2
            description += f" (× 10{str(exponent).translate(SUPERSCRIPTS)})"
        self.label = label
        self.scale = 10.0**exponent
        self._assigned_value: float | None = None
        self._rounded_assigned_value = math.nan
        self._sent_values: deque[tuple[float, float]] = deque(maxlen=MAX_SENT_VALUES)
        self._decimals = max(0, -math.floor(math.log10(step / self.scale) + 1e-9))
        super().__init__(
            step=round(step / self.scale, 12),
            description=description,
            readout_format=f".{self._decimals}f",
        )
        with self.hold_trait_notifications():
            self.min = self._round_to_step(low, math.floor)
            self.max = self._round_to_step(high, math.ceil)
        self.observe(self._handle_value_change, "value")
        self.exact_value = value
        self._sent_values.clear()

    @property
    def exact_value(self) -> float:
        if self._assigned_value is None:
            return self.value * self.scale
        return self._assigned_value

    @exact_value.setter
    def exact_value(self, value: float) -> None:
        self.min = min(self.min, self._round_to_step(value, math.floor))
        self.max = max(self.max, self._round_to_step(value, math.ceil))
        rounded_value = self._round_to_step(value, round)
        self._assigned_value = float(value)
        self._rounded_assigned_value = rounded_value
        if self.value != rounded_value:
            self._sent_values.append((time.monotonic(), rounded_value))
            self.value = rounded_value

    @property
    def is_between_steps(self) -> bool:
        return abs(self.exact_value / self.scale - self.value) > STEP_TOLERANCE * self.step

    def set_state(self, state: dict[str, Any]) -> None:
        """Apply an update from the browser, except an echo, which could undo a newer value."""
        if not self._is_echo(state.get("value", math.nan)):
            self._sent_values.clear()
            super().set_state(state)

    def snap_value(self, value: float) -> float:
        """Return the nearest multiple of the step that is within the slider's range."""
        return min(max(self._round_to_step(value, round), self.min), self.max) * self.scale

    def format_exact_value(self) -> str:
        value = round(self.exact_value / self.scale, self._decimals + 4) * self.scale
        return f"{self.label} = {value:.12g}"

    def _is_echo(self, value: float) -> bool:
        """Return whether `value` is a recently sent value, with the browser's rounding error."""
        earliest_time = time.monotonic() - ECHO_TIMEOUT_SECONDS
        return any(
            sent_time > earliest_time and 0 < abs(value - sent_value) < STEP_TOLERANCE * self.step
            for sent_time, sent_value in self._sent_values
        )

    def _round_to_step(self, value: float, round_to_integer: Callable[[float], int]) -> float:
        """Return `value` as a multiple of `step`, in units of `scale`."""
        step_count = round_to_integer(round(value / self.scale / self.step, 9))
        return round(step_count * self.step, self._decimals + 2)

    def _handle_value_change(self, _change: object) -> None:
        if abs(self.value - self._rounded_assigned_value) >= self.step / 2:
            self._assigned_value = None


def slider(label: str, value: float, low: float = 0, high: float = 1, step: float = 0) -> Slider:
    """Return a labelled slider from `low` to `high`. `step=0` selects a power of ten."""
    return Slider(label, value, low, high, step or compute_default_step(high - low))


def compute_default_step(range_width: float) -> float:
    """Return the largest power of ten that divides `range_width` into MIN_STEP_COUNT or more."""
    return 10.0 ** math.floor(math.log10(range_width / MIN_STEP_COUNT))
