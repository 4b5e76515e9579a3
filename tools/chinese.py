"""Update the Chinese translation from the English: python -m tools.chinese

The command adds new English messages to the two gettext catalogs. If every message is translated,
it then generates and runs the lessons in notebooks/zh/, which must not be edited directly.
"""

import inspect
import sys

import nbformat
from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from emlib import i18n
from emlib.exercises import EXERCISES
from emlib.models.three_coins import ThreeCoinsModel
from emlib.models.two_coins import TwoCoinsModel
from emlib.views.listings import COMMENT_PATTERN

from .notebook_translation import TRANSLATED_LESSON_PATTERN, translate_notebook
from .paths import ENGLISH_LESSONS, NOTEBOOK_DIRECTORY, ROOT
from .run_notebooks import execute_notebook

SOURCE_LESSONS = [
    path
    for path in ENGLISH_LESSONS
    if TRANSLATED_LESSON_PATTERN.match(path.name) and "-Copy" not in path.name
]
LIBRARY_CATALOG_PATH = i18n.LOCALE_DIRECTORY / "zh.po"
LESSON_CATALOG_PATH = NOTEBOOK_DIRECTORY / "zh/lessons.po"
CATALOG_HEADER = rb"""# emlib in Simplified Chinese: a model's translation.
msgid ""
msgstr "Language: zh_CN\nContent-Type: text/plain; charset=utf-8\n"

"""
EXTRACTION_KEYWORDS = {"translate_message": None, "mark_for_translation": None}


def extract_lesson_messages():
    """Return a (message, (notebook name, cell number)) pair for each message in the lessons."""
    messages = []

    def record_message(message, location):
        messages.append((message, location))
        return message

    for path in SOURCE_LESSONS:
        translate_notebook(path, record_message)
    return messages


def extract_library_messages():
    """Return a (message, (origin, None)) pair for each message in the library and the handouts."""
    return [*_extract_marked_messages(), *_extract_step_comments(), *_extract_exercise_hints()]


def _extract_marked_messages():
    """Yield the arguments of the functions in EXTRACTION_KEYWORDS."""
    for path in sorted([*ROOT.glob("emlib/**/*.py"), *ROOT.glob("tools/handouts/*.py")]):
        for _, message, *_ in extract_from_file("python", path, EXTRACTION_KEYWORDS):
            yield message, (path.relative_to(ROOT).as_posix(), None)


def _extract_step_comments():
    """Yield the comments in the E-steps and M-steps that `views.beside` displays."""
    for model_class in (TwoCoinsModel, ThreeCoinsModel):
        source = inspect.getsource(model_class.e_step) + inspect.getsource(model_class.m_step)
        for comment in COMMENT_PATTERN.findall(source):
            yield comment, (model_class.__name__, None)


def _extract_exercise_hints():
    """Yield the hints of the exercises that SOURCE_LESSONS check."""
    lesson_text = "".join(path.read_text("utf-8") for path in SOURCE_LESSONS)
    for name, exercise in EXERCISES.items():
        if f"check({name})" in lesson_text:
            for hint in exercise.mistakes:
                yield hint, (name, None)


def load_updated_catalog(path, messages):
    """Return the catalog at `path`, merged with the (message, location) pairs in `messages`.

    A changed message keeps its previous translation, and is marked fuzzy.
    """
    template = Catalog()
    for message, location in messages:
        entry = template.add(message, locations=[location])
        entry.flags.clear()  # Babel flags any message with % or braces as a format string
    with open(path, "rb") as file:
        catalog = read_po(file)
    catalog.update(template, update_creation_date=False)
    return catalog


def write_catalog(path, catalog):
    with open(path, "wb") as file:
        file.write(CATALOG_HEADER)
        write_po(file, catalog, width=0, omit_header=True, ignore_obsolete=True)


def list_stale_messages(catalog):
    """Return a line of text for each message whose translation is missing or fuzzy."""
    lines = []
    for message in catalog:
        if message.id and (message.fuzzy or not message.string):
            origin, cell_number = message.locations[0]
            location = f"{origin}, cell {cell_number}" if cell_number else origin
            lines.append(f"{location}: {message.id[:70]!r}")
    return lines


def translate_lesson(path, catalog):
    return translate_notebook(path, lambda message, location: catalog[message].string)


def main():
    library_catalog = load_updated_catalog(LIBRARY_CATALOG_PATH, extract_library_messages())
    lesson_catalog = load_updated_catalog(LESSON_CATALOG_PATH, extract_lesson_messages())
    catalogs = {LIBRARY_CATALOG_PATH: library_catalog, LESSON_CATALOG_PATH: lesson_catalog}
    for path, catalog in catalogs.items():
        write_catalog(path, catalog)
    for path, catalog in catalogs.items():
        stale_messages = list_stale_messages(catalog)
        if stale_messages:
            instruction = f"Translate these messages in {path}, and remove their 'fuzzy' flags:"
            sys.exit("\n".join([instruction, *stale_messages]))
    for source_path in SOURCE_LESSONS:
        output_path = LESSON_CATALOG_PATH.with_name(source_path.name)
        notebook = translate_lesson(source_path, lesson_catalog)
        nbformat.write(execute_notebook(output_path, notebook), output_path)
        print("saved", output_path.relative_to(ROOT))


if __name__ == "__main__":
    main()
