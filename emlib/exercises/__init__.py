"""Grade an answer to an exercise with `check(function)`. For practice, not for exams."""

from collections.abc import Callable
from typing import Any

from ..i18n import translate_message
from . import coins, digits, models, theory
from .exercise import Exercise
from .verdicts import grade_answer

__all__ = ["EXERCISES", "Exercise", "check"]

EXERCISES = coins.EXERCISES | theory.EXERCISES | models.EXERCISES | digits.EXERCISES


def check(function: Callable[..., Any], exercise: Exercise | str | None = None) -> None:
    """Call `function` on the exercise's test inputs, and print the verdict.

    `exercise` is an `Exercise`, or the name of one in a lesson. The default is the function's name.
    """
    if not callable(function):
        raise ValueError(
            translate_message(
                "The function argument must be callable, not {value!r}. Pass the function "
                "itself, with no parentheses after it, as in check(chance_of_a).",
                value=function,
            )
        )
    names = [exercise] if isinstance(exercise, str) else _get_function_names(function)
    if isinstance(exercise, Exercise):
        function_name = next((name for name in names if name.isidentifier()), "f")
    else:
        function_name = _find_exercise_name(names)
        exercise = EXERCISES[function_name]
    print(grade_answer(exercise, function, function_name))


def _get_function_names(function: Callable[..., Any]) -> list[str]:
    """Return `function.__name__`, then each global bound to it, which is all a lambda has."""
    names = [getattr(function, "__name__", "")]
    for name, value in getattr(function, "__globals__", {}).items():
        if value is function:
            names.append(name)
    return names


def _find_exercise_name(names: list[str]) -> str:
    """Return the first of `names` that is a key of EXERCISES."""
    for name in names:
        if name in EXERCISES:
            return name
    raise ValueError(
        translate_message(
            "There is no exercise called {name!r}. Keep the function's original "
            'name, or name the exercise, as in check(mine, "chance_of_a").',
            name=names[0],
        )
    )
