"""Call `check` as a notebook cell does, and capture its verdict."""

import numpy as np

from emlib.exercises import Exercise, check
from tests.support.lessons import run_cell


def run_check_cell(source, **variables):
    """Run `source` with `check`, `Exercise`, `np` and `variables` defined; return its stdout."""
    namespace = {"check": check, "Exercise": Exercise, "np": np, **variables}
    _, stdout = run_cell(source, namespace)
    return stdout


def get_verdict(answer, exercise):
    """Return what `check(answer, exercise)` prints."""
    return run_check_cell("check(answer, exercise)", answer=answer, exercise=exercise)
