"""What nbval does not check: solutions, saved images, re-executed cells, and nbval itself."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import emlib
from emlib.exercises import EXERCISES
from tests.support import lessons
from tools import published_data

# Live widgets, a machine's paths, and any warning other than EMWarning.
FORBIDDEN_OUTPUT_PATTERN = r"widget-view|/tmp/|/home/|site-packages|sys\.path|(?<!EM)Warning"
MIN_ALT_TEXT_LENGTH = 31

for_each_lesson = pytest.mark.parametrize("number", lessons.ENGLISH_PATHS)


def get_function_name(source):
    return re.match(r"def (\w+)", source)[1]


@for_each_lesson
def test_each_solution_passes_its_check(number):
    namespace = dict(lessons.run_lesson(number).namespace)
    solutions = lessons.get_solutions(number)
    assert len(solutions) >= (1 if number == "00" else 2)
    for source in solutions:
        name = get_function_name(source)
        if name in EXERCISES:  # a lecturer's own exercise is not in EXERCISES
            _, stdout = lessons.run_cell(f"{source}\ncheck({name})", namespace)
            assert stdout.startswith("✓")


def test_every_exercise_has_a_solution_in_a_lesson():
    solved_names = set()
    for number in lessons.ENGLISH_PATHS:
        solved_names.update(map(get_function_name, lessons.get_solutions(number)))
    assert solved_names >= set(EXERCISES)


@for_each_lesson
def test_each_cell_prints_the_same_when_executed_again_after_the_last(number):
    run = lessons.run_lesson(number)
    cells = lessons.get_cells(number, "code")
    for cell, first_stdout in reversed(list(zip(cells, run.stdout_by_cell, strict=True))):
        _, stdout = lessons.run_cell(cell.source, dict(run.namespace))
        assert stdout == first_stdout, cell.source


@for_each_lesson
def test_saved_notebook_is_readable_without_a_kernel(number):
    notebook_json = lessons.ENGLISH_PATHS[number].read_text(encoding="utf-8")
    cells = lessons.get_cells(number, "code")
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert "widgets" not in json.loads(notebook_json)["metadata"]
    assert not re.search(FORBIDDEN_OUTPUT_PATTERN, notebook_json)

    described_image_count = 0
    for cell in cells:
        for output in cell.outputs:
            if "image/png" in output.get("data", {}):
                alt_text = output.metadata.get("image/png", {}).get("alt", "")
                if len(alt_text) >= MIN_ALT_TEXT_LENGTH:
                    described_image_count += 1
    assert described_image_count >= len(lessons.run_lesson(number).explorers) >= 1


def test_answer_below_each_prediction_is_collapsed():
    prediction_count = 0
    for number in lessons.ENGLISH_PATHS:
        for cell, next_cell in itertools.pairwise(lessons.get_cells(number, "markdown")):
            if "**Predict" in cell.source:
                prediction_count += 1
                prefixes = ("<details><summary>Answer", "The next explorer")
                assert next_cell.source.startswith(prefixes), f"lesson {number}: {cell.source}"
    assert prediction_count > 0


def test_nbval_fails_on_a_wrong_m_step(tmp_path):
    shutil.copytree(Path(emlib.__file__).parent, tmp_path / "emlib")
    lesson_path = tmp_path / "01.ipynb"
    nbformat.write(published_data.read_lesson(lessons.ENGLISH_PATHS["01"]), lesson_path)
    source_path = tmp_path / "emlib/models/two_coins.py"
    source = source_path.read_text(encoding="utf-8")
    assert "(a_heads + a_tails)" in source
    source_path.write_text(source.replace("+ a_tails)", "+ a_tails + 0.1)"), encoding="utf-8")

    process = subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "-x", lesson_path],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
    )

    assert process.returncode == pytest.ExitCode.TESTS_FAILED
    assert b"1 failed" in process.stdout
    assert b"AssertionError" in process.stdout
