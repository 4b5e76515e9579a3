"""E-step, M-step and Back buttons. They change the hidden control "half", a count of half-steps."""

import ipywidgets as widgets

from ...i18n import mark_for_translation, translate_message
from ..explorer import Action, ControlValues

MIN_GIF_HALF_STEPS = 12


def create_half_step_counter(initial_count: int) -> widgets.IntText:
    return widgets.IntText(initial_count, layout={"display": "none"})


def list_half_step_frames(values: ControlValues) -> list[ControlValues]:
    last_half_step = max(values["half"], MIN_GIF_HALF_STEPS)
    return [{"half": half} for half in range(last_half_step + 1)]


def _request_e_step(values: ControlValues) -> ControlValues | str:
    return _request_step("E", values)


def _request_m_step(values: ControlValues) -> ControlValues | str:
    return _request_step("M", values)


def _request_step(step: str, values: ControlValues) -> ControlValues | str:
    next_step = "E" if values["half"] % 2 == 0 else "M"
    if step != next_step:
        return translate_message("The steps take turns: next is the {step}-step.", step=next_step)
    return {"half": values["half"] + 1}


def _undo_step(values: ControlValues) -> ControlValues | str:
    if values["half"] == 0:
        return translate_message("This is the start.")
    return {"half": values["half"] - 1}


HALF_STEP_ACTIONS: dict[str, Action] = {
    mark_for_translation("E-step"): _request_e_step,
    mark_for_translation("M-step"): _request_m_step,
    mark_for_translation("Back"): _undo_step,
}
