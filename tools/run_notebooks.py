"""Run the lessons and save their outputs: python -m tools.run_notebooks [lesson.ipynb ...]

The command is idempotent. It saves each explorer's static image, and no widget state.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from .paths import CHINESE_LESSONS, ENGLISH_LESSONS

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def find_data_files(lesson_path):
    """Return the files in the lesson's directory, except notebooks and saved toss input."""
    return [
        path
        for path in lesson_path.parent.iterdir()
        if path.is_file() and not path.match("my-tosses-*") and not path.match("*.ipynb")
    ]


def is_widget_output(output):
    return WIDGET_MIME_TYPE in output.get("data", {})


def execute_notebook(path, notebook=None):
    """Execute `notebook` in a temporary directory, and return it without widget outputs.

    The data files next to `path` are copied there. `notebook` defaults to the file at `path`.
    """
    if notebook is None:
        notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as working_directory:
        for data_file in find_data_files(path):
            shutil.copy(data_file, working_directory)
        client = NotebookClient(
            notebook,
            store_widget_state=False,
            record_timing=False,
            coalesce_streams=True,
            extra_arguments=["--log-level=ERROR"],
            resources={"metadata": {"path": working_directory}},
        )
        client.execute(env=os.environ | {"EMLIB_PROGRESS": "0"})
    notebook.metadata = nbformat.from_dict(NOTEBOOK_METADATA)
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if not is_widget_output(output)]
    return notebook


def main():
    lesson_paths = [Path(argument) for argument in sys.argv[1:]]
    for lesson_path in lesson_paths or ENGLISH_LESSONS + CHINESE_LESSONS:
        nbformat.write(execute_notebook(lesson_path), lesson_path)
        print("saved", lesson_path.name)


if __name__ == "__main__":
    main()
