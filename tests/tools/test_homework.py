"""Homework keeps every question, and contains no solution or saved answer."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from emlib.exercises import EXERCISES
from tests.support import lessons
from tools.homework import write_homework
from tools.strip_solutions import SOLUTION_PATTERN, remove_solutions, reset_exercises

PRESERVED_TEXT = ("<summary>Hint", "<summary>提示", "### ", "views.", "assert np.allclose(coins")


def join_cell_sources(notebook):
    return "".join(cell.source for cell in notebook.cells)


@pytest.mark.parametrize("lesson_number", lessons.ALL_PATHS)
def test_homework_has_every_question_and_no_answer(lesson_number, tmp_path):
    lesson_path = lessons.ALL_PATHS[lesson_number]
    write_homework(lesson_path, tmp_path)

    homework = nbformat.read(tmp_path / lesson_path.name, as_version=4)
    nbformat.validate(homework)
    assert not re.search("<summary>(Solution|Worked answer|参考答案|解题过程)", str(homework))
    assert "output_type" not in str(homework)

    lesson_text = join_cell_sources(nbformat.read(lesson_path, as_version=4))
    homework_text = join_cell_sources(homework)
    for text in PRESERVED_TEXT:
        assert homework_text.count(text) == SOLUTION_PATTERN.sub("", lesson_text).count(text)
    function_names = set(re.findall(r"^def (\w+)", lesson_text, re.MULTILINE))
    for name in function_names & set(EXERCISES):
        assert re.search(rf"def {name}\(.*\n.*#.*\n    \.\.\.\n\n\ncheck\({name}\)", homework_text)


def test_saved_answers_are_replaced_with_stubs():
    cells = [
        new_code_cell("import numpy as np\nfrom emlib.exercises import Exercise, check"),
        new_code_cell("%time before = 1"),
        new_code_cell("def like(p): return 'secret'"),
        new_markdown_cell("### Exercise 1"),
        new_code_cell(
            "def part(r): return like(r)\ndef entropy(r): return part(r)\nprint(check(entropy))"
        ),
        new_code_cell("'secret', before"),
        new_code_cell("def entropy(r): return 'secret'"),
        new_markdown_cell("### Exercise 2"),
        new_code_cell("q_on_ridge = lambda pi, p, share=1: 'secret'\n# check(q_on_ridge)"),
        new_markdown_cell(
            "<details open><summary><b>solution</b> 2</summary>\n\nsecret</details>\n\n### Custom"
        ),
        new_code_cell("factor = 2"),
        new_code_cell("def double(x):\n    'Double it.'\n    return 'secret'"),
        new_code_cell("custom = Exercise(lambda x: factor * x, [1])\ncheck(double, custom)"),
        new_code_cell("secret = double(1)"),
        new_code_cell("print(secret, part)"),
    ]
    notebook = new_notebook(cells=cells)

    reset_exercises(notebook)
    remove_solutions(notebook)

    assert "secret" not in str(notebook)
    assert "Double it" in str(notebook)
    code_sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert "%time" in code_sources[1]
    namespace = {}
    stdout = ""
    for source in code_sources:
        stdout += lessons.run_cell(source, namespace)[1]
    assert stdout.count("○") == 3  # the mark for an exercise that has not been attempted


def test_unchecked_function_with_exercise_name_is_preserved():
    sources = ["def entropy(r):\n    return 1", "entropy([1])"]
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    reset_exercises(notebook)
    assert [cell.source for cell in notebook.cells] == sources


def test_only_modified_homework_is_backed_up_before_overwrite(tmp_path):
    lesson_path = lessons.ENGLISH_PATHS["01"]
    write_homework(lesson_path, tmp_path)
    write_homework(lesson_path, tmp_path)
    (homework_path,) = tmp_path.iterdir()
    modified_text = homework_path.read_text("utf-8").replace("# your code here", "my_work")
    homework_path.write_text(modified_text, "utf-8")

    write_homework(lesson_path, tmp_path)

    backup_path, new_path = sorted(tmp_path.iterdir())
    assert "my_work" in backup_path.read_text("utf-8")
    assert "my_work" not in new_path.read_text("utf-8")
