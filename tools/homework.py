"""Copy the lessons without solutions or outputs: python -m tools.homework [output_directory]"""

import hashlib
import json
import shutil
import sys
from pathlib import Path

import nbformat

from emlib.io import atomic_write

from .paths import CHINESE_LESSONS, ENGLISH_LESSONS, NOTEBOOK_DIRECTORY, ROOT
from .run_notebooks import NOTEBOOK_METADATA, find_data_files
from .strip_solutions import remove_solutions, reset_exercises

HASH_METADATA_KEY = "homework"


def _hash_cell_sources(notebook):
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:16]


def _is_unmodified(file_content):
    """Return whether the cells still match the hash that `write_homework` stored."""
    notebook = json.loads(file_content)
    return notebook["metadata"].get(HASH_METADATA_KEY) == _hash_cell_sources(notebook)


def write_homework(lesson_path, output_directory):
    """Write the lesson and the data files that it names. A modified copy is kept as a backup."""
    notebook = nbformat.read(lesson_path, as_version=4)
    reset_exercises(notebook)
    remove_solutions(notebook)
    metadata = NOTEBOOK_METADATA | {HASH_METADATA_KEY: _hash_cell_sources(notebook)}
    notebook.metadata = nbformat.from_dict(metadata)

    output_directory.mkdir(parents=True, exist_ok=True)
    backup_path = atomic_write.write_atomically(
        output_directory / lesson_path.name, nbformat.writes(notebook).encode(), _is_unmodified
    )
    if backup_path:
        print(
            f"{lesson_path.name} had been modified, and was renamed to {backup_path}. "
            "Do not distribute that file."
        )
    for data_file in find_data_files(lesson_path):
        if any(data_file.name in cell.source for cell in notebook.cells):
            shutil.copy(data_file, output_directory)


def main():
    output_directory = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "homework"
    lesson_paths = ENGLISH_LESSONS + CHINESE_LESSONS
    for lesson_path in lesson_paths:
        subdirectory = lesson_path.parent.relative_to(NOTEBOOK_DIRECTORY)
        write_homework(lesson_path, output_directory / subdirectory)
    print("wrote", len(lesson_paths), "lessons in", output_directory)


if __name__ == "__main__":
    main()
