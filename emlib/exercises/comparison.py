"""Compare return values, treating lists, tuples, arrays and Series as equivalent."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-13  # the rounding error of a subtraction whose exact result is 0


def convert_to_builtin(value: Any) -> Any:
    """Convert an array, a Series or a tuple to a list, and a NumPy scalar to a Python scalar."""
    if hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    if isinstance(value, tuple):
        return list(value)
    return value


def is_close(actual: Any, expected: Any) -> bool:
    """Compare recursively: an expected float within tolerance, anything else exactly."""
    actual = convert_to_builtin(actual)
    expected = convert_to_builtin(expected)
    if isinstance(expected, list):
        if not isinstance(actual, list) or len(actual) != len(expected):
            return False
        return all(map(is_close, actual, expected))
    if isinstance(expected, Mapping):
        if not isinstance(actual, Mapping) or actual.keys() != expected.keys():
            return False
        return all(is_close(actual[key], expected[key]) for key in expected)
    if actual == expected:
        return True
    if actual != actual and expected != expected:  # both are NaN
        return True
    if not (isinstance(actual, Real) and isinstance(expected, float)):
        return False
    return abs(float(actual) - expected) < ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * abs(expected)


def find_first_difference(actual: Any, expected: Any) -> tuple[str, Any, Any]:
    """Return the subscript of the first mismatch, such as "[2][0]", and both values at it."""
    actual_items = convert_to_builtin(actual)
    expected_items = convert_to_builtin(expected)
    are_lists = isinstance(actual_items, list) and isinstance(expected_items, list)
    if are_lists and len(actual_items) == len(expected_items):
        for index, (actual_item, expected_item) in enumerate(zip(actual_items, expected_items)):
            if not is_close(actual_item, expected_item):
                subscript, actual, expected = find_first_difference(actual_item, expected_item)
                return f"[{index}]{subscript}", actual, expected
    return "", actual, expected


def round_floats(value: Any, decimals: int) -> Any:
    """Round every float in `value`, recursively."""
    value = convert_to_builtin(value)
    if isinstance(value, list):
        return [round_floats(item, decimals) for item in value]
    if isinstance(value, float):
        return round(value, decimals)
    return value
