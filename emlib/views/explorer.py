"""The widget behind every explorer: it redraws a frame and a status line when a control changes."""

import gc
import html
import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import ipywidgets as widgets
from IPython.display import display

from ..i18n import mark_for_translation, normalize_spacing, translate_message, use_language
from .canvas import Canvas
from .dragging import Drag
from .export import sample_iterations, save_figure
from .fonts import is_chinese_font_missing, pop_font_warning
from .plot_widget import PlotWidget, Request
from .saved_output import SavedOutput
from .sliders import Slider
from .snapshot import FigureSnapshot
from .style import use_style
from .svg_renderer import SvgRenderer

SCENE_CACHE_SIZE = 4  # shared by all the explorers of a kernel
RESET_LABEL = mark_for_translation("Reset")
RUN_TO_END_LABEL = mark_for_translation("Run to the end")
ALREADY_FINISHED_MESSAGE = mark_for_translation("This run has already gone as far as it can.")


class TruncatedStatus(NamedTuple):
    """The status of a run that stopped at the step limit for live updates."""

    text: str


Status = str | TruncatedStatus
ControlValues = dict[str, Any]
Controls = dict[str, widgets.ValueWidget]
DrawFrame = Callable[..., Status]
Scene = tuple[Canvas, DrawFrame]
Action = Callable[[ControlValues], ControlValues | str]


@lru_cache(SCENE_CACHE_SIZE)
def _build_scene(
    create_scene: Callable[..., Scene], **arguments: object
) -> tuple[SvgRenderer, DrawFrame]:
    """Scenes take most of an explorer's memory, so they are cached here and rebuilt on demand."""
    with use_style():
        canvas, draw_frame = create_scene(**arguments)
    return SvgRenderer(canvas), draw_frame


class Explorer(widgets.VBox):
    """Controls, buttons, a plot and a status line.

    Args:
        create_scene: plots the background, and returns the canvas and a function `draw_frame`.
            Its parameters name the controls that the background depends on. `draw_frame` receives
            the values of the other controls, draws the marks and returns the status as HTML. If it
            returns a `TruncatedStatus`, a button calls it again with `run_to_end=True`.
        controls: the input widgets, by name.
        presets: for each button label, values for some of the controls.
        actions: for each button label, a function from the current values to the changed values,
            or to a message if the action is unavailable. The first available one is highlighted.
        list_gif_frames: a function from the current values to the changed values for each frame of
            a GIF. If given, there is no iteration player. By default a GIF shows the iterations.
        sidebar: widgets for a column on the left.
        notes: widgets to show under the buttons.
    """

    def __init__(
        self,
        create_scene: Callable[..., Scene],
        controls: Controls,
        presets: dict[str, ControlValues],
        actions: dict[str, Action] | None = None,
        list_gif_frames: Callable[[ControlValues], Iterable[ControlValues]] | None = None,
        sidebar: Sequence[widgets.Widget] = (),
        notes: Sequence[widgets.Widget] = (),
    ) -> None:
        self.controls = controls
        self.actions = actions or {}
        self.iteration: int | None = None  # the iteration shown; None selects the last
        self._create_scene = create_scene
        self._scene_parameters = list(inspect.signature(create_scene).parameters)
        self._list_gif_frames = list_gif_frames
        self._valid_scene_arguments: ControlValues | None = None  # the last that raised no error
        self._run_to_end_values: ControlValues | None = None  # for which the step limit is lifted
        self._drag: Drag | None = None
        self._is_redraw_suspended = False
        self._is_truncated = False
        self._saved_output = SavedOutput()

        row_controls = {name: widget for name, widget in controls.items() if widget not in sidebar}
        initial_values = {name: self.values[name] for name in row_controls}
        self.presets = presets | {RESET_LABEL: initial_values | {"iteration": None}}

        self.buttons: dict[str, widgets.Button] = {}
        for label, action in self.actions.items():
            self._add_button(label, partial(self._apply_action, action))
        for label in self.presets:
            self._add_button(label, partial(self._apply_preset, label))
        self._add_button(RUN_TO_END_LABEL, self._run_to_end)
        self.buttons[RUN_TO_END_LABEL].layout.display = "none"
        self.plot_widget = PlotWidget(self._handle_request)
        self.redraw()

        for control in controls.values():
            control.observe(self._handle_control_change, "value")
        super().__init__(self._create_children(row_controls, sidebar, notes))
        self.add_class("emlib-explorer")

    @property
    def canvas(self) -> Canvas:
        renderer, _ = _build_scene(self._create_scene, **(self._valid_scene_arguments or {}))
        if not renderer.canvas.points_by_mark:  # the scene has just been rebuilt
            self.redraw()
        return renderer.canvas

    @property
    def values(self) -> ControlValues:
        return {
            name: getattr(control, _get_value_attribute(control))
            for name, control in self.controls.items()
        }

    def set(self, **values: Any) -> None:
        """Set several controls, or the `iteration` shown, and redraw once."""
        is_paused = self.iteration == 0 and self.presets[RESET_LABEL]["iteration"] == 0
        self.iteration = values.pop("iteration", None if is_paused else self.iteration)
        self._is_redraw_suspended = True
        try:
            for name, value in values.items():
                control = self.controls[name]
                setattr(control, _get_value_attribute(control), value)
        finally:
            self._is_redraw_suspended = False
        self.redraw()

    def paused(self) -> Self:
        """Show iteration 0 until ▶ is pressed or a control changes, and again after a reset."""
        self.presets[RESET_LABEL]["iteration"] = 0
        self.set(iteration=0)
        return self

    def covered(self) -> Self:
        """Hide the plot until its button is pressed or a control changes."""
        self.plot_widget.covered = True
        return self

    def redraw(self, alert: str = "") -> None:
        """Draw the current values and send the frame, with any `alert` appended to the status."""
        if self._is_redraw_suspended:
            return
        values = self.values
        if self._run_to_end_values != values:
            self._run_to_end_values = None
        renderer = self._draw_frame(values | {"iteration": self.iteration})
        canvas = renderer.canvas
        if alert:
            self.status += _format_alert(alert)
        with self.plot_widget.hold_sync():
            self.plot_widget.scene = renderer.scene
            self.plot_widget.covered = False
            self.plot_widget.frame = {
                "layers": renderer.render_frame(),
                "table": canvas.table._repr_html_() if canvas.table else "",
                "status": self.status,
                "faded": canvas.faded,
                "iteration": canvas.select_iteration(canvas.last_iteration),
                "lastIteration": None if self._list_gif_frames else canvas.last_iteration,
            }
        self._update_buttons(values)

    def save(self, path: str | Path, frames: Iterable[ControlValues] = ()) -> Path:
        """Write the current frame as .pdf, .svg or .png, or animate the run as .gif.

        For a custom GIF, `frames` lists control values, or an `iteration`, for each frame.
        """

        def iterate_snapshots() -> Iterator[FigureSnapshot]:
            for changes in frames or self._list_default_gif_frames():
                yield self.create_snapshot(changes)

        try:
            return save_figure(path, self.create_snapshot, iterate_snapshots)
        finally:
            self.redraw()

    def create_snapshot(self, changes: ControlValues | None = None) -> FigureSnapshot:
        """Draw the current values, overridden by `changes`, without updating the widget."""
        values = self.values | {"iteration": self.iteration} | (changes or {})
        canvas = self._draw_frame(dict(values)).canvas
        if is_chinese_font_missing():
            # The scene is cached by now, so this changes only the status and the table.
            with use_language("en"):
                self._draw_frame(values)
        return FigureSnapshot(canvas.figure, self.status, canvas.table)

    def get_saved_text(self) -> str:
        """Return text for the notebook to store under the saved image. Subclasses override this."""
        return ""

    def display_saved_output(self, update: bool = False) -> None:
        """Display the static outputs. They show the last iteration, since they have no player."""
        snapshot = self.create_snapshot({"iteration": None})
        self._saved_output.display_snapshot(
            snapshot, self.canvas.caption, self.get_saved_text(), update
        )
        self._draw_frame(self.values | {"iteration": self.iteration})

    def _create_children(
        self,
        row_controls: Controls,
        sidebar: Sequence[widgets.Widget],
        notes: Sequence[widgets.Widget],
    ) -> list[widgets.Widget]:
        children = [
            widgets.HBox(list(row_controls.values())).add_class("emlib-row"),
            widgets.HBox(list(self.buttons.values())).add_class("emlib-row"),
            *notes,
            self.plot_widget,
        ]
        font_warning = pop_font_warning()
        if font_warning:
            children.append(widgets.HTML(html.escape(font_warning)))
        if not sidebar:
            return children
        columns = widgets.HBox([widgets.VBox(sidebar), widgets.VBox(children)])
        return [columns.add_class("emlib-columns")]

    def _add_button(self, label: str, handle_click: Callable[[], None]) -> None:
        self.buttons[label] = widgets.Button(description=translate_message(label))
        self.buttons[label].on_click(lambda _: handle_click())

    def _update_buttons(self, values: ControlValues) -> None:
        highlighted_labels = []
        for label, action in self.actions.items():
            if isinstance(action(values), dict):
                highlighted_labels.append(label)
                break
        if self._is_truncated:
            highlighted_labels.append(RUN_TO_END_LABEL)
            # Showing the button during a drag would shift the plot. It is never hidden again,
            # since that would drop the keyboard focus.
            if not self._drag:
                self.buttons[RUN_TO_END_LABEL].layout.display = None
        for label, button in self.buttons.items():
            button.button_style = "primary" if label in highlighted_labels else ""

    def _list_default_gif_frames(self) -> Iterable[ControlValues]:
        if self._list_gif_frames:
            return self._list_gif_frames(self.values)
        return [{"iteration": t} for t in sample_iterations(self.canvas.last_iteration)]

    def _draw_frame(self, values: ControlValues) -> SvgRenderer:
        """Draw `values` on the canvas and set `status`. This modifies `values`."""
        iteration = values.pop("iteration")
        exact_values_note = self._format_exact_values(values)
        if values == self._run_to_end_values:
            values["run_to_end"] = True
        scene_arguments = {name: values.pop(name) for name in self._scene_parameters}
        renderer, draw_frame, scene_alert = self._load_scene(scene_arguments)

        dragged_ax = self._drag.ax if self._drag else None
        renderer.canvas.begin_frame(iteration, bool(scene_alert), dragged_ax)
        try:
            status = draw_frame(**values)
        except Exception as error:  # ipywidgets would send it to the log console, which is hidden
            status = _format_alert(f"{type(error).__name__}: {error}")
        self._is_truncated = isinstance(status, TruncatedStatus) and not scene_alert
        text = status.text if isinstance(status, TruncatedStatus) else status
        self.status = normalize_spacing(scene_alert or text + exact_values_note)
        return renderer

    def _load_scene(self, arguments: ControlValues) -> tuple[SvgRenderer, DrawFrame, str]:
        """Return the scene for `arguments` and "", or else the last valid scene and an alert."""
        try:
            renderer, draw_frame = _build_scene(self._create_scene, **arguments)
        except ValueError as error:
            if self._valid_scene_arguments is None:
                raise
            renderer, draw_frame = _build_scene(self._create_scene, **self._valid_scene_arguments)
            message = translate_message(
                "{error} The faded picture is of the last good data.", error=error
            )
            return renderer, draw_frame, _format_alert(message)
        self._valid_scene_arguments = arguments
        return renderer, draw_frame, ""

    def _format_exact_values(self, values: ControlValues) -> str:
        """Return a note of the slider values that the readouts show only rounded."""
        descriptions = [
            control.format_exact_value()
            for name, control in self.controls.items()
            if isinstance(control, Slider)
            and control.is_between_steps
            and values[name] == control.exact_value
        ]
        if not descriptions:
            return ""
        note = translate_message(
            " Between the sliders' notches: {values}.", values="; ".join(descriptions)
        )
        return html.escape(note)

    def _handle_control_change(self, _change: object) -> None:
        if not self._is_redraw_suspended:
            self.set()

    def _handle_request(self, request: Request) -> None:
        if "uncover" in request:
            self.redraw()
        elif "iteration" in request:
            self.set(iteration=request["iteration"])
        else:
            self._handle_drag(request)

    def _handle_drag(self, request: Request) -> None:
        if not self._drag or self._drag.pointer_down != request["pointerDown"]:
            self._drag = Drag(request["pointerDown"], self.canvas, self.controls)
        values = self._drag.compute_slider_values(request["position"])
        if request.get("released"):
            self._drag = None
            self.set(**values)  # even if unchanged, to update the dragged panel's limits
        elif any(self.controls[name].exact_value != value for name, value in values.items()):
            self.set(**values)

    def _apply_preset(self, label: str) -> None:
        self.set(**self.presets[label])

    def _apply_action(self, action: Action) -> None:
        result = action(self.values)
        if isinstance(result, str):
            self.redraw(alert=result)
        else:
            self.set(**result)

    def _run_to_end(self) -> None:
        if not self._is_truncated or self._run_to_end_values == self.values:
            self.redraw(alert=translate_message(ALREADY_FINISHED_MESSAGE))
            return
        self._run_to_end_values = self.values
        self.set(iteration=None)

    def _ipython_display_(self) -> None:
        self.display_saved_output()
        widget_data = self._repr_mimebundle_()
        del widget_data["text/plain"]
        display(widget_data, raw=True)
        gc.collect()  # a figure evicted from the scene cache has reference cycles

    def __repr__(self) -> str:
        return f"<Explorer: {', '.join(self.controls)}>"


def _get_value_attribute(control: widgets.ValueWidget) -> str:
    return "exact_value" if isinstance(control, Slider) else "value"


def _format_alert(text: str) -> str:
    return f'<div role="alert">{html.escape(text)}</div>'
