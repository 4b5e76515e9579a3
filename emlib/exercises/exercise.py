"""The definition of an exercise: a reference answer, test inputs and known mistakes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

Arguments = tuple[Any, ...]
RANDOM_INPUT_COUNT = 100


@dataclass
class Exercise:
    """`right` is the reference answer. Each of `inputs` is a tuple of arguments, or one argument.

    `mistakes` maps each hint, which completes "It looks as if", to a function with that mistake.
    `random` takes a NumPy generator, and returns one more input.
    """

    right: Callable[..., Any]
    inputs: Iterable[Any] = ()
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    random: Callable[[Generator], Any] | None = None

    def __post_init__(self) -> None:
        self.inputs = list(self.inputs)
        if not (self.inputs or self.random):
            raise ValueError("An Exercise needs inputs: pass inputs=, random= or both.")
        if not callable(self.right):
            raise ValueError(f"An Exercise's right= must be a function, not {self.right!r}.")
        for hint, mistake in self.mistakes.items():
            if not callable(mistake):
                raise ValueError(
                    f"An Exercise's mistakes[{hint!r}] must be a function, not {mistake!r}."
                )

    def generate_cases(self) -> list[Arguments]:
        """Return the arguments of each test case. The seed is fixed, so every call is the same."""
        inputs = list(self.inputs)
        if self.random:
            rng = np.random.default_rng(0)
            inputs += [self.random(rng) for _ in range(RANDOM_INPUT_COUNT)]
        return [value if isinstance(value, tuple) else (value,) for value in inputs]
