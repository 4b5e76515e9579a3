"""Remove a lesson's solutions, and any answers that its author saved in the exercise cells."""

import ast
import re

from emlib.exercises import EXERCISES

from .code_analysis import (
    ParsedCell,
    find_check_calls,
    find_defined_names,
    find_used_names,
    is_custom_check,
    is_import,
)

SOLUTION_TITLES = "Solution|Worked answer|参考答案|解题过程"
SOLUTION_PATTERN = re.compile(
    rf"\s*<details[^>]*>\s*<summary>(\s|<\w+>|\*)*({SOLUTION_TITLES}).*?</details>",
    re.DOTALL | re.IGNORECASE,
)
EXERCISE_NAME_PATTERN = re.compile(r"(?:check\(|Solution</summary>\W*python\sdef )(\w+)")
HEADING_PATTERN = re.compile("^#+ ", re.MULTILINE)
STUB_BODY = "# your code here\n    ..."


def remove_solutions(notebook):
    """Remove the collapsed solutions from the Markdown cells, in place."""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = SOLUTION_PATTERN.sub("", cell.source)
    _remove_empty_cells(notebook)


def reset_exercises(notebook):
    """Replace each answer with a stub and clear all outputs, in place.

    Auxiliary cells, which belong to an answer, are removed, and the first line of each is printed.
    """
    _clear_outputs(notebook)
    cells = _parse_code_cells(notebook)
    custom_names = _find_custom_exercise_names(cells)
    exercise_names = custom_names | _find_builtin_exercise_names(notebook)
    originally_defined = _collect_defined_names(cells)
    originally_used = _collect_used_names(cells)

    stubbed_names = set()
    other_cells = []
    for cell in cells:
        defined_exercises = cell.defined_names & exercise_names
        if defined_exercises or cell.check_calls:
            source = _build_exercise_source(cell, exercise_names, custom_names, stubbed_names)
            cell.replace_source(source)
            stubbed_names |= defined_exercises
        else:
            other_cells.append(cell)

    builtin_names = exercise_names - custom_names
    exercise_sections = {cell.section_index for cell in cells if cell.defined_names & builtin_names}
    while True:  # removing one cell can make another auxiliary
        removed_names = exercise_names | (originally_defined - _collect_defined_names(cells))
        auxiliary_cells = [
            cell
            for cell in other_cells
            if _is_auxiliary_cell(cell, cells, removed_names, originally_used, exercise_sections)
        ]
        if not auxiliary_cells:
            break
        first_line = auxiliary_cells[0].cell.source.strip().splitlines()[0]
        print("removed a cell that belongs to an answer:", first_line)
        auxiliary_cells[0].replace_source("")

    for cell in other_cells:
        if "Exercise" in cell.used_names:  # its source contains the reference answer
            cell.cell.metadata["jupyter"] = {"source_hidden": True}
    _remove_empty_cells(notebook)


def _clear_outputs(notebook):
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None


def _remove_empty_cells(notebook):
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]


def _parse_code_cells(notebook):
    parsed_cells = []
    section_index = 0
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and HEADING_PATTERN.search(cell.source):
            section_index += 1
        elif cell.cell_type == "code":
            parsed_cells.append(ParsedCell(cell, section_index))
    return parsed_cells


def _find_custom_exercise_names(cells):
    """Return the names of the functions that are checked against a lecturer's `Exercise`."""
    names = set()
    for cell in cells:
        names |= {call.args[0].id for call in cell.check_calls if is_custom_check(call)}
    return names


def _find_builtin_exercise_names(notebook):
    """Search the text and not the syntax tree, because a `check` call may be commented out."""
    text = "".join(cell.source for cell in notebook.cells)
    return {name for name in EXERCISE_NAME_PATTERN.findall(text) if name in EXERCISES}


def _collect_defined_names(cells):
    return set().union(*(cell.defined_names for cell in cells))


def _collect_used_names(cells):
    return set().union(*(cell.used_names for cell in cells))


def _is_auxiliary_cell(cell, all_cells, removed_names, originally_used, exercise_sections):
    """Return whether `cell` belongs to an answer.

    It does if it uses one of `removed_names`. It also does if no other cell depends on it, and it
    either defines only functions that lost their callers or is in one of `exercise_sections`.
    """
    if all(is_import(statement) for statement in cell.statements):  # also true of an empty cell
        return False
    if cell.used_names & removed_names:
        return True
    used_elsewhere = _collect_used_names(other for other in all_cells if other is not cell)
    if cell.defined_names & used_elsewhere or "Exercise" in cell.used_names:
        return False
    if cell.section_index in exercise_sections:
        return True
    has_only_functions = all(isinstance(node, ast.FunctionDef) for node in cell.statements)
    return has_only_functions and bool(cell.defined_names & originally_used)


def _build_exercise_source(cell, exercise_names, custom_names, stubbed_names):
    """Return the cell's stubs, `check` calls, imports, and the statements that the calls need.

    `stubbed_names` are the exercises that have a stub in an earlier cell.
    """
    unstubbed_names = exercise_names - stubbed_names
    required_names = set()
    segments = []
    for statement in reversed(cell.statements):  # so that each use precedes its definition
        defined_names = find_defined_names(statement)
        check_calls = find_check_calls(statement)
        if defined_names & exercise_names:
            for name in defined_names & unstubbed_names:
                stub = _build_stub(cell, statement, name)
                if name not in custom_names:
                    stub += f"\n\n\ncheck({name})"
                segments.append(stub)
            unstubbed_names -= defined_names
        elif check_calls:
            for call in filter(is_custom_check, check_calls):
                required_names |= find_used_names(call)
                segments.append(cell.get_source_segment(call))
        elif defined_names & required_names or is_import(statement):
            required_names |= find_used_names(statement)
            segments.append(cell.get_source_segment(statement))
    return "\n\n\n".join(reversed(segments))


def _build_stub(cell, statement, name):
    """Return a function `name` with the signature and docstring of `statement`, and no body."""
    body = getattr(statement, "body", [statement])
    if all(isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) for node in body):
        return cell.get_source_segment(statement)  # it is a stub already

    function = getattr(statement, "value", statement)  # an assignment's value may be a lambda
    arguments = getattr(function, "args", None)
    signature = ast.unparse(arguments) if isinstance(arguments, ast.arguments) else "*args"
    lines = [f"def {name}({signature}):"]
    if isinstance(statement, ast.FunctionDef) and ast.get_docstring(statement):
        lines.append(cell.get_source_segment(body[0]))
    lines.append(STUB_BODY)
    return "\n    ".join(lines)
