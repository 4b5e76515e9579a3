"""Run a lesson's cells in this process, to test its variables, explorers and solutions.

A lesson's ID is its number, such as "01", or "zh01" for the Chinese version. `run_lesson` caches
its result per process. tests/conftest.py therefore sends every test that has a lesson's ID as a
parameter to one xdist worker. Decorate any other test that runs a lesson with `group_by_lesson`.
"""

import ast
import contextlib
import functools
import io
import linecache
import re
import tempfile
import warnings
from typing import NamedTuple

import pytest

import emlib
from emlib.i18n import use_language
from emlib.views import Explorer
from tests.support.fit_calls import record_fit_calls
from tools import published_data
from tools.paths import CHINESE_LESSONS, ENGLISH_LESSONS

ENGLISH_PATHS = {path.name[:2]: path for path in ENGLISH_LESSONS}
CHINESE_PATHS = {f"zh{path.name[:2]}": path for path in CHINESE_LESSONS}
ALL_PATHS = ENGLISH_PATHS | CHINESE_PATHS

TEMPORARY_ROOT = tempfile.TemporaryDirectory()


class LessonRun(NamedTuple):
    """The result of `run_cells`.

    Like IPython's `In` and `Out`, two logs of the run are entries of `namespace`:
    "__fit_calls__" has a list of FitCall for each cell, and "__initial_statuses__" has each
    explorer's status as it was before any test moved a control.
    """

    namespace: dict
    explorers: list
    stdout_by_cell: tuple


def group_by_lesson(number):
    """Return the mark that runs a test in the xdist worker that caches lesson `number`."""
    return pytest.mark.xdist_group(f"lesson-{number}")


def get_cells(number, cell_type, data_source=None):
    """Return the lesson's cells, with `data_source` or else the published data in its data cell."""
    notebook = published_data.read_lesson(ALL_PATHS[number], data_source)
    return [cell for cell in notebook.cells if cell.cell_type == cell_type]


def get_markdown(number):
    return "\n".join(cell.source for cell in get_cells(number, "markdown"))


def get_solutions(number):
    """Return the source code of each folded solution."""
    pattern = r"Solution</summary>\s*```python\n(def .*?)```"
    return re.findall(pattern, get_markdown(number), re.DOTALL)


def run_cell(source, namespace, working_directory=None):
    """Execute `source` in `namespace`. Return the value of its last expression, and its stdout."""
    source = re.sub("^[%!].*", "None", source, flags=re.MULTILINE)  # IPython magics
    statements = ast.parse(source).body
    if isinstance(statements[-1], ast.Expr):
        last_expression = ast.Expression(statements.pop().value)
    else:
        last_expression = ast.parse("None", mode="eval")

    # As in a notebook, `inspect.getsource` finds the cell's lines in the line cache.
    filename = f"cell {hash(source)}"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)

    if working_directory is None:
        working_directory = tempfile.mkdtemp(dir=TEMPORARY_ROOT.name)
    stdout = io.StringIO()
    with (
        contextlib.chdir(working_directory),
        contextlib.redirect_stdout(stdout),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore", emlib.EMWarning)
        exec(compile(ast.Module(statements, []), filename, "exec"), namespace)
        value = eval(compile(last_expression, filename, "eval"), namespace)
    return value, stdout.getvalue()


def run_cells(sources):
    """Execute the cells' `sources` in order, in a new namespace."""
    namespace = {"__fit_calls__": [], "__initial_statuses__": []}
    explorers = []
    stdout_by_cell = []
    with use_language("en"):  # restores the language after a Chinese lesson has set it
        for source in sources:
            with record_fit_calls() as fit_calls:
                value, stdout = run_cell(source, namespace)
            namespace["__fit_calls__"].append(fit_calls)
            stdout_by_cell.append(stdout)
            if isinstance(value, Explorer):
                explorers.append(value)
                namespace["__initial_statuses__"].append(value.status)
    return LessonRun(namespace, explorers, tuple(stdout_by_cell))


@functools.cache
def run_lesson(number, data_source=None):
    """Run a lesson once per process. `data_source` replaces the source of its data cell."""
    return run_cells(cell.source for cell in get_cells(number, "code", data_source))
