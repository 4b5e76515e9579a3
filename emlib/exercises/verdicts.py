"""Run an answer on an exercise's test cases, and report the shortest case that fails."""

import contextlib
import copy
import dis
import inspect
import io
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..i18n import mark_for_translation, normalize_spacing, translate_message
from .comparison import find_first_difference, is_close, round_floats
from .exercise import Arguments, Exercise
from .formatting import FULL_PRECISION, describe_shape, format_value, serialize_value

Function = Callable[..., Any]

STUB_OPCODES = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}
MAX_STDOUT_CHARACTERS = 600
MAX_EXPECTED_CHARACTERS = 200  # a longer value is shown only at its first mismatch
DISPLAY_PRECISION = 6  # significant digits, unless both values would then look equal
MAX_ROUNDED_DECIMALS = 9  # rounding to more decimals is not detected

PASSED_MESSAGE = mark_for_translation("✓ Right on all {count} test inputs.")
NOT_ATTEMPTED_MESSAGE = mark_for_translation(
    "○ Not attempted yet: {name} is still empty. Replace the ... and return a value."
)
FAILED_MESSAGE = mark_for_translation("✗ Not yet.")

ACTUAL_LINE = mark_for_translation("  gave {answer}")
ERROR_LINE = mark_for_translation("  raised {error}")
EXPECTED_LINE = mark_for_translation("  but should give {expected}")
STDOUT_LINE = mark_for_translation("  It printed: {text}")

KNOWN_MISTAKE_HINT = mark_for_translation("It looks as if {hint}.")
PRINT_ONLY_HINT = mark_for_translation(
    "It prints, but returns nothing. Write return in place of print."
)
MISSING_RETURN_HINT = mark_for_translation("It returns nothing here. Is a return missing?")
SHAPE_HINT = mark_for_translation(
    "The answer has the wrong shape: it is {actual}, and should be {expected}."
)
STRING_HINT = mark_for_translation("It returns text. Return the value itself.")
ROUNDING_HINT = mark_for_translation("The answer is rounded. Return it in full.")
PASS_COUNT_HINT = mark_for_translation("It is right on {passed} of {count} inputs.")


class CallResult(NamedTuple):
    """A call's return value or exception text, and what it printed."""

    value: Any = None
    error: str = ""
    stdout: str = ""


class CaseResult(NamedTuple):
    """One test case, with the answer's result and the reference answer's return value."""

    arguments: Arguments
    actual: CallResult
    expected: Any

    @property
    def is_correct(self) -> bool:
        return not self.actual.error and is_close(self.actual.value, self.expected)


def grade_answer(exercise: Exercise, answer: Function, function_name: str) -> str:
    """Return the verdict on `answer`, whose calls are shown under `function_name`."""
    cases = _sort_unique_cases(exercise.generate_cases())
    actual_results = [_call_function(answer, arguments) for arguments in cases]
    if _is_stub(answer, actual_results):
        return translate_message(NOT_ATTEMPTED_MESSAGE, name=function_name)

    results = []
    for arguments, actual in zip(cases, actual_results):
        reference = _call_function(exercise.right, arguments)
        if reference.error:
            call = _format_call(function_name, arguments)
            raise ValueError(
                f"The Exercise's right= function failed: {call} raised {reference.error}"
            )
        results.append(CaseResult(arguments, actual, reference.value))

    failures = [result for result in results if not result.is_correct]
    if not failures:
        return translate_message(PASSED_MESSAGE, count=len(results))
    hint = (
        _diagnose_return_type(failures[0])
        or _diagnose_known_mistake(exercise, results)
        or _diagnose_rounding(results)
        or _describe_pass_count(len(results), len(failures))
    )
    return _format_failure(failures[0], function_name, hint)


def _sort_unique_cases(cases: list[Arguments]) -> list[Arguments]:
    """Drop duplicate cases, and sort the rest by the length of their text."""
    cases_by_text = {serialize_value(arguments): arguments for arguments in cases}
    return [cases_by_text[text] for text in sorted(cases_by_text, key=len)]


def _call_function(function: Function, arguments: Arguments) -> CallResult:
    """Call `function` on a copy of `arguments`, capturing stdout and suppressing warnings."""
    stdout = io.StringIO()
    with contextlib.redirect_stdout(stdout), np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            value = function(*copy.deepcopy(arguments))
        except Exception as error:
            return CallResult(error=f"{type(error).__name__}: {error}", stdout=stdout.getvalue())
    return CallResult(value, stdout=stdout.getvalue())


def _is_stub(answer: Function, results: list[CallResult]) -> bool:
    """Whether the body of `answer` only returns the constant None or Ellipsis."""
    if not inspect.isfunction(answer):
        return False
    opcodes = {instruction.opname for instruction in dis.Bytecode(answer)}
    if not opcodes <= STUB_OPCODES:
        return False
    return all(
        not result.error and (result.value is None or result.value is ...) for result in results
    )


def _diagnose_return_type(failure: CaseResult) -> str:
    """Return a hint if the return value is None, a string or of the wrong shape; otherwise ""."""
    actual = failure.actual
    if actual.error:
        return ""
    if actual.value is None:
        return translate_message(PRINT_ONLY_HINT if actual.stdout else MISSING_RETURN_HINT)
    if isinstance(actual.value, str) and not isinstance(failure.expected, str):
        return translate_message(STRING_HINT)
    actual_shape = describe_shape(actual.value)
    expected_shape = describe_shape(failure.expected)
    if actual_shape != expected_shape:
        return translate_message(SHAPE_HINT, actual=actual_shape, expected=expected_shape)
    return ""


def _diagnose_known_mistake(exercise: Exercise, results: list[CaseResult]) -> str:
    """Return the hint of the first mistake that matches the answer on every case; otherwise ""."""
    for hint, mistake in exercise.mistakes.items():
        if all(_matches_mistake(result, mistake) for result in results):
            return translate_message(KNOWN_MISTAKE_HINT, hint=translate_message(hint))
    return ""


def _matches_mistake(result: CaseResult, mistake: Function) -> bool:
    """Whether the answer and `mistake` return close values on this case, or both raise."""
    mistake_result = _call_function(mistake, result.arguments)
    if result.actual.error or mistake_result.error:
        return bool(result.actual.error and mistake_result.error)
    return is_close(result.actual.value, mistake_result.value)


def _diagnose_rounding(results: list[CaseResult]) -> str:
    """Return a hint if every return value is the expected value, rounded; otherwise ""."""
    for decimals in range(MAX_ROUNDED_DECIMALS + 1):
        if all(
            is_close(result.actual.value, round_floats(result.expected, decimals))
            for result in results
        ):
            return translate_message(ROUNDING_HINT)
    return ""


def _describe_pass_count(case_count: int, failure_count: int) -> str:
    """Return a hint if most cases pass; otherwise ""."""
    pass_count = case_count - failure_count
    if pass_count > failure_count:
        return translate_message(PASS_COUNT_HINT, passed=pass_count, count=case_count)
    return ""


def _format_call(function_name: str, arguments: Arguments) -> str:
    argument_list = ", ".join(map(format_value, arguments))
    return f"{function_name}({argument_list})"


def _format_failure(failure: CaseResult, function_name: str, hint: str) -> str:
    """Return the lines of a failing verdict: the hint, the call, both values and any stdout."""
    actual, error, stdout = failure.actual
    expected = failure.expected
    subscript = ""
    if not error and len(serialize_value(expected)) > MAX_EXPECTED_CHARACTERS:
        subscript, actual, expected = find_first_difference(actual, expected)
    precision = DISPLAY_PRECISION
    if format_value(actual, precision) == format_value(expected, precision):
        precision = FULL_PRECISION

    heading = translate_message(FAILED_MESSAGE)
    lines = [
        normalize_spacing(f"{heading} {hint}".strip()),
        _format_call(function_name, failure.arguments) + subscript,
    ]
    if error:
        lines.append(translate_message(ERROR_LINE, error=error))
    else:
        lines.append(translate_message(ACTUAL_LINE, answer=format_value(actual, precision)))
    lines.append(translate_message(EXPECTED_LINE, expected=format_value(expected, precision)))
    if stdout:
        lines.append(translate_message(STDOUT_LINE, text=stdout.strip()[:MAX_STDOUT_CHARACTERS]))
    return "\n".join(lines)
