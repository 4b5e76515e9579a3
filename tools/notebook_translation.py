"""Convert an English lesson to Chinese, given a function that translates one message."""

import ast
import io
import itertools
import re
import tokenize
from functools import partial

import nbformat

from .published_data import is_data_cell
from .run_notebooks import NOTEBOOK_METADATA

SET_LANGUAGE_STATEMENT = 'emlib.set_language("zh")'
TRANSLATED_LESSON_PATTERN = re.compile("0[0-4]-")
CHINESE_VERSION_LINK_PATTERN = re.compile(r"\[中文版\]\(zh/(.*)\)")
RELATIVE_LINK_PATTERN = re.compile(r"\]\(([^):]+)\)")
MARKDOWN_BLOCK_PATTERN = re.compile(r"```python\n(?P<code>.*?)```|\S.*?(?=\n\n|\Z)", re.DOTALL)
MARKUP_PATTERN = re.compile(r"\\text\{(new|old)\}|\\math\w+\{\w+\}|\\[a-zA-Z]+|</?\w+>")
FORMAT_FIELD_PATTERN = re.compile(r"\{[^{}]*\}")
STRING_OPENING_PATTERN = re.compile(r'\w?(?P<quote>"""|.)')
IMPORT_LINE_PATTERN = re.compile(r"^(import|from) .*", re.MULTILINE)


def translate_notebook(path, translate):
    """Return the notebook with each message replaced by translate(message, location).

    `location` is the notebook's file name and the cell's number, counted from 1.
    """
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata = nbformat.from_dict(NOTEBOOK_METADATA)
    is_language_set = False
    for cell_number, cell in enumerate(notebook.cells, start=1):
        translate_in_cell = partial(translate, location=(path.name, cell_number))
        if cell.cell_type == "markdown":
            cell.source = _translate_markdown(cell.source, translate_in_cell)
        elif cell.cell_type == "code":
            include_strings = not is_data_cell(cell)
            cell.source = _translate_code(cell.source, translate_in_cell, include_strings)
            cell.outputs = []
            if not is_language_set:
                cell.source = _insert_set_language(cell.source)
                is_language_set = True
    return notebook


def _insert_set_language(source):
    """Return `source` with SET_LANGUAGE_STATEMENT after its last import."""
    last_import = list(IMPORT_LINE_PATTERN.finditer(source))[-1]
    offset = last_import.end()
    return f"{source[:offset]}\n\n{SET_LANGUAGE_STATEMENT}{source[offset:]}"


def _translate_markdown(source, translate):
    """Translate each paragraph. Code, and formulas without words, are copied from the English."""

    def translate_block(match):
        if match["code"]:
            return f"```python\n{_translate_code(match['code'], translate)}```"
        paragraph = match[0]
        version_link = CHINESE_VERSION_LINK_PATTERN.fullmatch(paragraph)
        if version_link:
            return f"[English](../{version_link[1]})"
        if not _has_markdown_words(paragraph):
            return paragraph
        return RELATIVE_LINK_PATTERN.sub(_rebase_link, translate(paragraph))

    return MARKDOWN_BLOCK_PATTERN.sub(translate_block, source)


def _has_markdown_words(paragraph):
    return bool(re.search(r"[a-z]{3}|\{[a-z]{2}\}", MARKUP_PATTERN.sub("", paragraph)))


def _rebase_link(match):
    """Make a link relative to notebooks/zh/. A link to a translated lesson stays in Chinese."""
    target = match[1]
    if TRANSLATED_LESSON_PATTERN.match(target):
        return match[0]
    return f"](../{target})"


def _translate_code(source, translate, include_strings=True):
    """Translate the comments and, if `include_strings`, the string literals that contain words."""
    lines = source.splitlines(keepends=True)
    line_offsets = [0, *itertools.accumulate(map(len, lines))]
    spans = _find_comment_spans(source, line_offsets)
    if include_strings:
        spans += _find_string_spans(source, lines, line_offsets)

    segments = []
    copied_until = 0
    for start, end in sorted(spans):
        text = source[start:end]
        if re.search("[a-z]{2}", FORMAT_FIELD_PATTERN.sub("", text)):
            segments.append(source[copied_until:start])
            segments.append(translate(text))
            copied_until = end
    segments.append(source[copied_until:])
    return "".join(segments)


def _find_comment_spans(source, line_offsets):
    """Return the (start, end) offsets of each comment's text."""
    spans = []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            line_number, column = token.start
            start = line_offsets[line_number - 1] + column
            spans.append((start + len("# "), start + len(token.string)))
    return spans


def _find_string_spans(source, lines, line_offsets):
    """Return the (start, end) offsets of the text between each string literal's quotes."""

    def get_offset(line_number, byte_column):
        """`ast` counts columns in UTF-8 bytes."""
        line_prefix = lines[line_number - 1].encode()[:byte_column].decode()
        return line_offsets[line_number - 1] + len(line_prefix)

    spans = []
    pending_nodes = [ast.parse(source)]
    while pending_nodes:
        node = pending_nodes.pop()
        is_plain_string = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_plain_string or isinstance(node, ast.JoinedStr):
            start = get_offset(node.lineno, node.col_offset)
            end = get_offset(node.end_lineno, node.end_col_offset)
            opening = STRING_OPENING_PATTERN.match(source, start)
            spans.append((opening.end(), end - len(opening["quote"])))
        else:
            pending_nodes.extend(ast.iter_child_nodes(node))
    return spans
