"""A user's copy of a released lesson still runs, and its fits follow the same θ paths.

record.py executed each lesson with the release's own code, and saved a summary of every call to
`emlib.fit`, `emlib.sweep` and `emlib.compare` in fit-calls.jsonl. These tests execute the same
cells with the current code, and compare the summaries.
"""

import functools

import nbformat
import numpy as np
import pytest

from tests.released import find_records, read_json, read_json_lines
from tests.released.fit_summaries import summarize_cell
from tests.support import lessons

LESSON_SOURCES = {commit: read_json(path) for commit, path in find_records("lessons.json").items()}
FIT_RECORDS = {
    commit: read_json_lines(path) for commit, path in find_records("fit-calls.jsonl").items()
}

# Plain EM from a start is deterministic up to rounding. SQUAREM and the search with no start
# amplify rounding error, so only their final estimates are reproducible.
PLAIN_TOLERANCE = {"rtol": 1e-9, "atol": 1e-12}
FINAL_ESTIMATE_TOLERANCE = {"rtol": 1e-5, "atol": 1e-5}

# Where EM's rate is near 1, rounding error decides which of several steps passes the stopping test.
# A run's step count may differ by one for each thousand steps, so that of a shorter run is exact.
ITERATION_COUNT_TOLERANCE = {"rtol": 1e-3, "atol": 0}

# (lesson, code cell) of fits that are ill-conditioned. With no prior, lesson 11's pixel
# probabilities come within rounding error of 1, and EM later amplifies the error in 1 − p.
ILL_CONDITIONED_CELLS = {("11-sixty-four-coins", 4)}
WELL_CONDITIONED_ITERATIONS = ("0", "1", "2", "4")


def get_lesson_id(name):
    """Return "01" for "01-two-coins", and "zh01" for "zh/01-two-coins"."""
    return name.replace("zh/", "zh").split("-")[0]


def create_lesson_parameter(commit, name):
    mark = lessons.group_by_lesson(get_lesson_id(name))
    return pytest.param(commit, name, marks=mark, id=f"{commit}-{name}")


def list_released_lessons():
    parameters = []
    for commit, sources_by_name in LESSON_SOURCES.items():
        parameters += [create_lesson_parameter(commit, name) for name in sources_by_name]
    return parameters


def list_lessons_with_fits():
    parameters = []
    for commit, records in FIT_RECORDS.items():
        names = sorted({record["lesson"] for record in records})
        parameters += [create_lesson_parameter(commit, name) for name in names]
    return parameters


@functools.cache
def run_released_lesson(commit, name):
    """Reuse the current lesson's cached run if its code is identical to the released code."""
    sources = LESSON_SOURCES[commit][name]
    number = get_lesson_id(name)
    if number in lessons.ALL_PATHS:
        cells = nbformat.read(lessons.ALL_PATHS[number], 4).cells
        if sources == [cell.source for cell in cells if cell.cell_type == "code"]:
            return lessons.run_lesson(number)
    return lessons.run_cells(sources)


def assert_summary_matches(actual, expected, location):
    if "fits" in expected:
        assert actual["fits"].keys() == expected["fits"].keys(), location
        for k, expected_fit in expected["fits"].items():
            assert_summary_matches(actual["fits"][k], expected_fit, f"{location}, k={k}")
        return

    is_plain_run = "iterations" in expected
    tolerance = PLAIN_TOLERANCE if is_plain_run else FINAL_ESTIMATE_TOLERANCE
    tolerance_by_key = {
        "iterations": ITERATION_COUNT_TOLERANCE,
        "loglik": tolerance,
        "theta": tolerance,
    }
    if "converged" in expected:
        assert actual["converged"] == expected["converged"], location
    for key in expected.keys() & tolerance_by_key.keys():
        np.testing.assert_allclose(
            actual[key], expected[key], **tolerance_by_key[key], err_msg=f"{location}: {key}"
        )
    for iteration, theta in expected.get("path", {}).items():
        message = f"{location}: theta at iteration {iteration}"
        np.testing.assert_allclose(actual["path"][iteration], theta, **tolerance, err_msg=message)


def assert_ill_conditioned_summary_matches(actual, expected, location):
    early_path = {key: expected["path"][key] for key in WELL_CONDITIONED_ITERATIONS}
    assert_summary_matches(
        actual, {"iterations": expected["iterations"], "path": early_path}, location
    )
    assert_summary_matches(actual, {"loglik": expected["loglik"]}, location)


@pytest.mark.parametrize(("commit", "name"), list_released_lessons())
def test_released_lesson_runs_without_errors(commit, name):
    statuses = run_released_lesson(commit, name).namespace["__initial_statuses__"]
    assert statuses
    assert not any('role="alert"' in status for status in statuses)


@pytest.mark.parametrize(("commit", "name"), list_lessons_with_fits())
def test_released_lesson_reproduces_recorded_fits(commit, name):
    calls_by_cell = run_released_lesson(commit, name).namespace["__fit_calls__"]
    records = [record for record in FIT_RECORDS[commit] if record["lesson"] == name]
    cells_with_calls = [index for index, calls in enumerate(calls_by_cell) if calls]
    assert cells_with_calls == [record["cell"] for record in records]
    for record in records:
        summaries = summarize_cell(calls_by_cell[record["cell"]])
        for index, (actual, expected) in enumerate(zip(summaries, record["calls"], strict=True)):
            location = f"code cell {record['cell']}, call {index}"
            if (name, record["cell"]) in ILL_CONDITIONED_CELLS:
                assert_ill_conditioned_summary_matches(actual, expected, location)
            else:
                assert_summary_matches(actual, expected, location)
