"""Convert pointer positions in a panel to slider values."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .canvas import Canvas, DragHandle
from .sliders import Slider


class Drag:
    """One drag gesture, bound to the handle that was nearest to the `pointer_down` event.

    A position is (x, y) as fractions of the axes, measured from the bottom left.
    """

    def __init__(
        self, pointer_down: dict[str, Any], canvas: Canvas, sliders: Mapping[str, Slider]
    ) -> None:
        self.pointer_down = pointer_down
        self.ax = canvas.axes[pointer_down["panelIndex"]]
        self._sliders = sliders
        self._limits = self.ax.viewLim.get_points().copy()
        handles = [handle for handle in canvas.drag_handles if handle.ax is self.ax]
        self._handle = min(handles, key=self._compute_distance)

    def compute_slider_values(self, position: list[float]) -> dict[str, float]:
        coordinates = self._convert_to_data_coordinates(position)
        return {
            name: self._sliders[name].snap_value(coordinate)
            for name, coordinate in zip(self._handle.slider_names, coordinates)
            if name
        }

    def _compute_distance(self, handle: DragHandle) -> float:
        """Return the distance from `handle` to the `pointer_down` event, in points."""
        coordinates = self._convert_to_data_coordinates(self.pointer_down["position"])
        offsets = [
            self._sliders[name].exact_value - coordinate if name else 0
            for name, coordinate in zip(handle.slider_names, coordinates)
        ]
        offsets_in_points = offsets / np.ptp(self._limits, axis=0) * self.ax.bbox.size
        return float(np.hypot(*offsets_in_points))

    def _convert_to_data_coordinates(self, position: list[float]) -> list[float]:
        low, high = self._limits
        return (low + np.clip(position, 0, 1) * (high - low)).tolist()
