"""Execute a lesson, and render it as the HTML body of a page."""

import html

import nbformat
from nbconvert import HTMLExporter

from ..paths import ROOT
from ..run_notebooks import execute_notebook
from ..strip_solutions import remove_solutions, reset_exercises
from .markdown import render_markdown

SETUP_CELL_TEMPLATE = """import sys
sys.path.append({root!r})
from tools.handouts.frames import register_explorer_formatter
register_explorer_formatter({record_start_grid})"""


class PrerenderedMarkdownExporter(HTMLExporter):
    def markdown2html(self, source):
        """Return `source` unchanged, because `render_lesson` has converted it to HTML."""
        return source


def render_lesson(path, notebook, include_solutions):
    reset_exercises(notebook)
    if not include_solutions:
        remove_solutions(notebook)
    record_start_grid = path.name.startswith("00")
    setup_source = SETUP_CELL_TEMPLATE.format(root=str(ROOT), record_start_grid=record_start_grid)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(setup_source))
    notebook = execute_notebook(path, notebook)
    del notebook.cells[0]

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = render_markdown(cell.source, path.parent, cell.get("attachments"))
        elif cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata["transient"] = {"remove_source": True}
        for output in cell.get("outputs", []):
            _convert_output_to_html(output, path.parent)
    body, _ = PrerenderedMarkdownExporter(template_name="basic").from_notebook_node(notebook)
    return body


def _convert_output_to_html(output, image_directory):
    """Replace a Markdown, LaTeX or PNG output with self-contained HTML, in place."""
    data = output.get("data", {})
    markdown_source = data.get("text/markdown") or data.get("text/latex")
    if markdown_source:
        markup = data.get("text/html") or render_markdown(markdown_source, image_directory)
        output.data = {"text/html": markup}
    elif "image/png" in data:
        metadata = output.metadata.get("image/png", {})
        alt_text = html.escape(metadata.get("alt") or data.get("text/plain", ""))
        width_attribute = f' width="{metadata["width"]}"' if "width" in metadata else ""
        data_url = f"data:image/png;base64,{data['image/png']}"
        output.data = {"text/html": f'<img alt="{alt_text}"{width_attribute} src="{data_url}">'}
