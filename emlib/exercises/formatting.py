"""Format arguments and return values for a verdict."""

from numbers import Number
from typing import Any

import numpy as np

from ..i18n import translate_message
from .comparison import convert_to_builtin

MAX_ARRAY_SIZE = 40  # a larger array is shown by its shape
MAX_VALUE_CHARACTERS = 400
FULL_PRECISION = 15  # significant digits


def serialize_value(value: Any) -> str:
    """Return `value` as text, untruncated. The text's length measures the value's complexity."""
    value = convert_to_builtin(value)
    if isinstance(value, list):
        items = ", ".join(map(serialize_value, value))
        return f"[{items}]"
    return repr(value)


def describe_shape(value: Any) -> str:
    """Return a phrase such as "a single value" or "of shape (2, 3)"."""
    value = convert_to_builtin(value)
    if isinstance(value, Number):
        return translate_message("a single value")
    if isinstance(value, str):
        return translate_message("text")
    if not isinstance(value, list):
        return translate_message("a {kind}", kind=type(value).__name__)
    try:
        return translate_message("of shape {shape}", shape=np.shape(value))
    except ValueError:  # the list is ragged
        item_shapes = ", ".join(map(describe_shape, value))
        return f"({item_shapes})"


def format_value(value: Any, precision: int = FULL_PRECISION) -> str:
    """Return `value` as a Python expression with NumPy as np, truncated if it is long."""
    text = _format_expression(value, precision)
    if len(text) > MAX_VALUE_CHARACTERS:
        return text[:MAX_VALUE_CHARACTERS] + " …"
    return text


def _format_expression(value: Any, precision: int, inside_array: bool = False) -> str:
    if isinstance(value, np.ndarray):
        if value.size > MAX_ARRAY_SIZE:
            return translate_message("<an array of shape {shape}>", shape=value.shape)
        if value.ndim > 0 and not inside_array:
            items = _format_expression(value.tolist(), precision, inside_array=True)
            return f"np.array({items})"
    if isinstance(value, tuple):
        items = ", ".join(_format_expression(item, precision) for item in value)
        return f"({items},)" if len(value) == 1 else f"({items})"
    value = convert_to_builtin(value)
    if isinstance(value, list):
        items = ", ".join(_format_expression(item, precision, inside_array) for item in value)
        return f"[{items}]"
    if isinstance(value, float):
        value = float(f"{value:.{precision}g}")
    return repr(value)
