"""Runs in a lesson's kernel, and records each explorer's frames for player.js to replay."""

import base64
import gzip
import html
import itertools
import json
from collections import deque
from functools import partial

import numpy as np
from IPython import get_ipython
from IPython.display import display

from emlib.i18n import mark_for_translation, normalize_spacing, translate_message
from emlib.views import Explorer
from emlib.views.explorer import ALREADY_FINISHED_MESSAGE, RESET_LABEL, RUN_TO_END_LABEL
from emlib.views.export import sample_iterations
from emlib.views.svg_renderer import DRAG_HINT

MAX_CLICK_DEPTH = 40  # consecutive button clicks; a stepper has no last state
GRID_SIZE = 21  # starts along each side of the grid
MAX_FRAMES_PER_RUN = 30
MAX_FRAMES_PER_GRID_RUN = 10
DEPTH_LIMIT_MESSAGE = mark_for_translation(
    "This page holds no further steps. The notebook goes on."
)
BUTTONS_ONLY_HINT = mark_for_translation(
    " On this page the buttons work; the other controls need the notebook."
)


def register_explorer_formatter(record_grid):
    """Make this IPython shell display each Explorer as a recording instead of a widget.

    With `record_grid`, an explorer whose only controls are the two sliders of its drag handle is
    also recorded on a grid of starts, so that it can be dragged.
    """
    formatter = get_ipython().display_formatter.ipython_display_formatter
    formatter.for_type(Explorer, partial(_display_recording, record_grid=record_grid))


def _display_recording(explorer, record_grid):
    caption = explorer.canvas.caption
    bundle, _ = explorer.create_snapshot({"iteration": None}).create_mime_bundle(caption)
    png = base64.b64encode(bundle["image/png"]).decode()
    image = f'<img alt="{html.escape(caption)}" src="data:image/png;base64,{png}">'

    original_values = explorer.values | {"iteration": explorer.iteration}
    recording = ExplorerRecorder(explorer, record_grid).record_explorer()
    explorer.set(**original_values)

    recording_json = json.dumps(recording, ensure_ascii=False).replace("<", r"\u003c")
    markup = (
        f'<div class="emlib-explorer"><script type="application/json">{recording_json}</script>'
        f"<noscript>{image}</noscript></div>"
    )
    if original_values["iteration"] is not None:  # print the whole run of a paused explorer
        markup = f'<div class="emlib-printed">{image}</div>{markup}'
    display({"text/html": markup}, raw=True)


def _compress_json(value):
    """Compress `value` separately, so that the page decompresses only what it shows."""
    return base64.b64encode(gzip.compress(json.dumps(value).encode(), mtime=0)).decode()


class ExplorerRecorder:
    """Records an explorer as a state machine, by breadth-first search over its buttons.

    State 0 is the initial state. A state's "transitions" map each button label to the index of
    the next state, or to a message if the button is unavailable.
    """

    def __init__(self, explorer, record_grid):
        self._explorer = explorer
        self._states = []
        self._scene_indices = {}  # by compressed scene
        self._state_indices = {}  # by tuple of control values
        self._queue = deque()  # (state index, control values, click depth), awaiting transitions
        handles = explorer.canvas.drag_handles
        self._has_grid = (
            record_grid
            and len(handles) == 1
            and handles[0].slider_names == tuple(explorer.controls)
        )

    def record_explorer(self):
        """Return the data for player.js. This changes the explorer's controls."""
        explorer = self._explorer
        recording = {
            "labels": explorer.plot_widget.labels,
            "covered": explorer.plot_widget.covered,
            "resetLabel": RESET_LABEL,
            "iteration": explorer.iteration,
        }
        self._record_reachable_states(explorer.values, MAX_FRAMES_PER_RUN)
        if self._has_grid:
            recording["grid"] = self._record_grid()
        recording["buttons"] = self._list_buttons()
        recording["states"] = self._states
        recording["scenes"] = list(self._scene_indices)
        return recording

    def _list_buttons(self):
        labels = list(self._explorer.buttons)
        targets = [state["transitions"][RUN_TO_END_LABEL] for state in self._states]
        if not any(isinstance(target, int) for target in targets):
            labels.remove(RUN_TO_END_LABEL)
        return [(label, translate_message(label)) for label in labels]

    def _record_grid(self):
        sliders = self._explorer.controls
        slider_values = [
            np.linspace(slider.min, slider.max, GRID_SIZE).round(9).tolist()
            for slider in sliders.values()
        ]
        state_indices = []
        for start in itertools.product(*slider_values):
            values = dict(zip(sliders, start))
            state_indices.append(self._record_reachable_states(values, MAX_FRAMES_PER_GRID_RUN))
        ax = self._explorer.canvas.drag_handles[0].ax
        return {
            "sliderValues": slider_values,
            "limits": [ax.get_xlim(), ax.get_ylim()],
            "stateIndices": state_indices,
        }

    def _record_reachable_states(self, values, max_frames):
        """Record the state for `values` and all that buttons reach from it. Return its index."""
        first_index = self._visit_state(values, 0, max_frames)
        while self._queue:
            index, values, depth = self._queue.popleft()
            self._record_transitions(index, values, depth, max_frames)
        return first_index

    def _visit_state(self, values, depth, max_frames):
        """Return the index of the state for `values`, or a message if it is new and too deep."""
        key = tuple(values.values())
        if key in self._state_indices:
            return self._state_indices[key]
        if depth > MAX_CLICK_DEPTH:
            return translate_message(DEPTH_LIMIT_MESSAGE)
        self._explorer.set(**values, iteration=None)
        index = self._record_current_state(max_frames)
        self._state_indices[key] = index
        state = self._states[index]
        if RUN_TO_END_LABEL in state["highlighted"]:
            self._explorer.buttons[RUN_TO_END_LABEL].click()
            finished_index = self._record_current_state(max_frames)
            state["transitions"][RUN_TO_END_LABEL] = finished_index
            self._queue.append((finished_index, values, depth))
        self._queue.append((index, values, depth))
        return index

    def _record_transitions(self, index, values, depth, max_frames):
        transitions = self._states[index]["transitions"]
        results = {label: action(values) for label, action in self._explorer.actions.items()}
        for label, result in (results | self._explorer.presets).items():
            if isinstance(result, str):
                transitions[label] = result
                continue
            next_values = {name: result.get(name, value) for name, value in values.items()}
            if next_values == values:
                transitions[label] = index
            else:
                transitions[label] = self._visit_state(next_values, depth + 1, max_frames)

    def _record_current_state(self, max_frames):
        """Append the state that the explorer shows, and return its index."""
        explorer = self._explorer
        scene_index = self._record_scene()
        highlighted = [label for label, button in explorer.buttons.items() if button.button_style]
        controls = [
            (control.description, control.value)
            for control in explorer.controls.values()
            if control.description
        ]
        last_frame = explorer.plot_widget.frame
        earlier_frames = []
        for iteration in sample_iterations(last_frame["lastIteration"] or 0, max_frames)[:-1]:
            explorer.set(iteration=iteration)
            earlier_frames.append(explorer.plot_widget.frame)
        state = {
            "sceneIndex": scene_index,
            "frames": _compress_json([*earlier_frames, last_frame]),
            "highlighted": highlighted,
            "controls": controls,
            "transitions": {RUN_TO_END_LABEL: translate_message(ALREADY_FINISHED_MESSAGE)},
        }
        self._states.append(state)
        return len(self._states) - 1

    def _record_scene(self):
        """Store the current scene unless an equal one is stored, and return its index."""
        scene = self._explorer.plot_widget.scene
        panels = [
            panel | {"draggable": panel["draggable"] and self._has_grid}
            for panel in scene["panels"]
        ]
        hint = translate_message(DRAG_HINT if self._has_grid else BUTTONS_ONLY_HINT)
        caption = normalize_spacing(self._explorer.canvas.caption + hint)
        compressed_scene = _compress_json(scene | {"panels": panels, "caption": caption})
        return self._scene_indices.setdefault(compressed_scene, len(self._scene_indices))
