"""Read a lesson with the published data in its data cell, in place of any that a lecturer set."""

import nbformat

from emlib import datasets

DATA_CELL_SOURCES = {
    "01": f"data = {datasets.two_coins()!r}\nstart = (0.6, 0.5)\nlabels = 'BAABA'",
    "02": f"data = {' '.join(map(str, datasets.three_coins()))!r}\nstart = (0.4, 0.6, 0.7)",
}


def is_data_cell(cell):
    return "data" in cell.metadata.get("tags", [])


def read_lesson(path, source=None):
    """Return the notebook with `source` in its data cell. The default is the published data."""
    notebook = nbformat.read(path, as_version=4)
    lesson_number = path.name[:2]
    for cell in notebook.cells:
        if is_data_cell(cell):
            cell.source = source or DATA_CELL_SOURCES.get(lesson_number, cell.source)
    return notebook
