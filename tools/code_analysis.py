"""Static analysis of a code cell: the names that it defines and uses, and its `check` calls."""

import ast
import re

from IPython.core.inputtransformer2 import TransformerManager

CHECK_FUNCTION_PATTERN = re.compile(r"(\S*exercises\.)?check")


class ParsedCell:
    """A code cell and its syntax tree. `section_index` counts the heading cells before it."""

    def __init__(self, cell, section_index):
        self.cell = cell
        self.section_index = section_index
        self._parse_source()

    def replace_source(self, source):
        self.cell.source = source
        self._parse_source()

    def get_source_segment(self, node):
        return ast.get_source_segment(self._python_source, node)

    def _parse_source(self):
        # This rewrites IPython's magics as function calls, which `ast` can parse.
        self._python_source = TransformerManager().transform_cell(self.cell.source)
        try:
            self.statements = ast.parse(self._python_source).body
        except SyntaxError as error:
            raise ValueError(
                f"A code cell has a syntax error ({error.msg}):\n{self._python_source}"
            ) from None
        self.defined_names = set()
        self.used_names = set()  # only those that an earlier statement of the cell does not define
        self.check_calls = []
        for statement in self.statements:
            self.used_names |= find_used_names(statement) - self.defined_names
            self.defined_names |= find_defined_names(statement)
            self.check_calls += find_check_calls(statement)


def find_check_calls(statement):
    return [
        node
        for node in ast.walk(statement)
        if isinstance(node, ast.Call)
        and node.args
        and CHECK_FUNCTION_PATTERN.fullmatch(ast.unparse(node.func))
    ]


def is_custom_check(call):
    """Return whether `call` has the form check(function, exercise)."""
    argument_count = len(call.args) + len(call.keywords)
    return isinstance(call.args[0], ast.Name) and argument_count > 1


def is_import(statement):
    return isinstance(statement, ast.Import | ast.ImportFrom)


def find_defined_names(statement):
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return _find_names(statement, ast.Store)


def find_used_names(statement):
    """Return the names that `statement` reads, except function parameters and local variables."""
    local_names = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
    if isinstance(statement, ast.FunctionDef):
        local_names |= _find_names(statement, ast.Store)
    return _find_names(statement, ast.Load) - local_names


def _find_names(statement, context_type):
    return {
        node.id
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, context_type)
    }
