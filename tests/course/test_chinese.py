"""The Chinese translation is up to date, and shows no English text and no missing glyph."""

import itertools
import os
import re
import subprocess
import sys

import nbformat
import pytest
from babel.messages.pofile import read_po
from matplotlib.text import Text

import emlib
from emlib import views
from emlib.exercises import EXERCISES
from emlib.i18n import use_language
from emlib.views import fonts
from tests.exercises.sample_answers_00_to_09 import INCORRECT_ANSWERS
from tests.support import lessons
from tests.support.exercises import get_verdict
from tests.support.explorers import visit_control_states
from tools import chinese

HAN_PATTERN = "[\u4e00-\u9fff]"
# Markup, file names and identifiers, which are never translated.
UNTRANSLATED_PATTERN = (
    r"<[^>]*>|&#?\w+;|my-tosses-\S*txt|emlib|BinomialMixture|\bpi\b|log[ _]|print|return"
)


def find_english_words(text):
    return re.findall("[a-z]{3,}", re.sub(UNTRANSLATED_PATTERN, "", text))


@pytest.fixture
def chinese_language():
    with use_language("zh"):
        yield


def find_outdated_locations():
    """Return the stale catalog entries, or else each saved lesson's first outdated cell."""
    catalog = chinese.load_updated_catalog(
        chinese.LESSON_CATALOG_PATH, chinese.extract_lesson_messages()
    )
    stale_locations = chinese.list_stale_messages(catalog)
    if stale_locations:
        return stale_locations

    locations = []
    for path in chinese.SOURCE_LESSONS:
        saved_cells = nbformat.read(chinese.LESSON_CATALOG_PATH.with_name(path.name), 4).cells
        expected_cells = chinese.translate_lesson(path, catalog).cells
        source_pairs = itertools.zip_longest(
            [cell.source for cell in saved_cells], [cell.source for cell in expected_cells]
        )
        for cell_number, (saved, expected) in enumerate(source_pairs, start=1):
            if saved != expected:
                locations.append(f"{path.name}, cell {cell_number}")
                break
    return locations


def test_chinese_lessons_are_up_to_date():
    locations = find_outdated_locations()
    if locations:
        reason = f"The English has changed; run make chinese. {'; '.join(locations)}"
        if os.environ.get("EMLIB_UPSTREAM"):
            pytest.fail(reason)
        pytest.xfail(reason)  # a lecturer may adapt the English alone


@pytest.mark.parametrize(("old", "new"), [("## The E-step", "## Step E"), ("r.mean()", "r.max()")])
def test_edited_english_cell_is_reported_with_its_location(old, new, tmp_path, monkeypatch):
    if find_outdated_locations():
        pytest.skip("the English has been adapted")
    notebook = nbformat.read(lessons.ENGLISH_PATHS["02"], 4)
    index = next(index for index, cell in enumerate(notebook.cells) if old in cell.source)
    notebook.cells[index].source = notebook.cells[index].source.replace(old, new)
    edited_path = tmp_path / lessons.ENGLISH_PATHS["02"].name
    nbformat.write(notebook, edited_path)
    monkeypatch.setattr(chinese, "SOURCE_LESSONS", [edited_path])

    assert find_outdated_locations()[0].startswith(f"{edited_path.name}, cell {index + 1}")


def test_library_catalog_is_complete():
    assert (
        chinese.list_stale_messages(
            chinese.load_updated_catalog(
                chinese.LIBRARY_CATALOG_PATH, chinese.extract_library_messages()
            )
        )
        == []
    )


def read_messages(path):
    """Return a catalog's messages, without its header."""
    with open(path, "rb") as file:
        return [message for message in read_po(file) if message.id]


def extract_literals(text):
    """Return the formulas, code spans, format fields and decimal numbers in `text`."""
    text = re.sub(r"\\text\{[^}]*\}|!r(?=\})|\s", "", text.replace("`7H 3T`", ""))
    return set(re.findall(r"\$\$.*?\$\$|\$[^$]*\$|`[^`]*`|\{[^{}]*\}|\d+\.\d+", text))


for_each_catalog = pytest.mark.parametrize(
    "path", [chinese.LIBRARY_CATALOG_PATH, chinese.LESSON_CATALOG_PATH], ids=lambda path: path.name
)


@for_each_catalog
def test_translations_keep_numbers_formulas_and_fields(path):
    for message in read_messages(path):
        assert extract_literals(message.string) == extract_literals(message.id), message.id


@for_each_catalog
def test_bold_text_that_ends_in_punctuation_is_followed_by_a_space(path):
    """Without the space, Markdown renders the asterisks."""
    for message in read_messages(path):
        for bold_text, next_letter in re.findall(r"\*\*(.+?)\*\*(\w?)", message.string):
            if bold_text[-1] in "。：？）":
                assert next_letter == "", message.id


def collect_explorer_texts(explorer):
    """Return every string that the explorer displays in the states of its controls."""
    widgets = [*explorer.controls.values(), *explorer.buttons.values()]
    texts = [widget.description for widget in widgets]
    texts += explorer.plot_widget.labels.values()
    for _ in visit_control_states(explorer):
        texts += [explorer.status, explorer.plot_widget.frame["table"]]
    explorer.set(iteration=0)
    texts += [explorer.status, explorer.plot_widget.scene["caption"]]
    texts += [artist.get_text() for artist in explorer.canvas.figure.findobj(Text)]
    return texts


def collect_saved_html(number):
    """Return the saved HTML outputs without their styles, except the source code listings."""
    texts = []
    for cell in lessons.get_cells(number, "code"):
        if "beside" in cell.source:
            continue
        for output in cell.outputs:
            html = output.get("data", {}).get("text/html", "")
            texts.append(re.sub("<style.*/style>", "", html))
    return texts


@pytest.mark.parametrize("number", lessons.CHINESE_PATHS)
def test_chinese_lesson_displays_no_english(number, chinese_language):
    run = lessons.run_lesson(number)
    texts = [re.sub("|".join(EXERCISES), "", "".join(run.stdout_by_cell))]
    for explorer in run.explorers:
        texts += collect_explorer_texts(explorer)
    texts += collect_saved_html(number)
    assert find_english_words(" ".join(texts)) == []
    assert re.search(HAN_PATTERN, "".join(texts))


@pytest.mark.parametrize(
    "text", ["", "正反x", "H1T", "HHT 9", "HH,TT\nHH,TT", "999999正 9反", "正" * 1_000_001], ids=len
)
def test_typed_toss_errors_are_translated(text, chinese_language, temporary_cwd):
    explorer = views.your_tosses(emlib.TwoCoins, "正正反\n7正 3反")
    assert "2 组，分别为 3 和 10 次" in explorer.summary_label.value
    explorer.text_area.value = text
    assert "alert" in explorer.status
    assert find_english_words(explorer.status + explorer.summary_label.value) == []


MALFORMED_ANSWERS = [
    lambda *arguments: None,
    lambda *arguments: print(1),
    lambda *arguments: [[1]],
    lambda *arguments: "1",
]


def test_exercise_feedback_is_translated(chinese_language):
    lesson_text = "".join(path.read_text("utf-8") for path in lessons.CHINESE_PATHS.values())
    exercise_names = [name for name in INCORRECT_ANSWERS if f"check({name})" in lesson_text]
    assert exercise_names
    for name in exercise_names:
        answers = [
            *EXERCISES[name].mistakes.values(),
            *INCORRECT_ANSWERS[name].values(),
            *MALFORMED_ANSWERS,
        ]
        for answer in answers:
            lines = get_verdict(answer, name).splitlines()
            assert find_english_words(lines[0].replace(name, "")) == []
            for line in lines[2:]:  # lines[1] is the failing call, which is code
                assert re.match(f"  {HAN_PATTERN}", line)


# Runs in a subprocess, so that no font lookup is cached. It prints the number of explorers that
# show the advice to install a font, and then every string that matplotlib drew.
EXPORT_SCRIPT = """
import warnings

from matplotlib.text import Text

import emlib
from emlib import views

emlib.set_language("zh")
views.fonts.CHINESE_FONT_FAMILIES[:] = {font_names}
warnings.simplefilter("always")

drawn_texts = set()
original_draw = Text.draw


def record_and_draw(self, renderer):
    drawn_texts.add(self.get_text())
    return original_draw(self, renderer)


Text.draw = record_and_draw
steppers = [views.stepper(emlib.TwoCoins([5, 9, 8], 10)) for _ in range(2)]
steppers[0].set(half=2)
drawn_texts.clear()
for suffix in ("png", "pdf", "gif"):
    steppers[0].save("a." + suffix)
assert all(map(views.fonts.can_draw, drawn_texts))
advice_count = sum("apt install" in str(stepper.children[-1]) for stepper in steppers)
print(advice_count, ascii(drawn_texts))
"""


def run_export_script(font_names, working_directory):
    """Assert that the script succeeds with no missing glyph, and return its stdout."""
    script = EXPORT_SCRIPT.format(font_names=font_names)
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=working_directory, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    assert "Glyph" not in process.stderr, process.stderr
    return process.stdout


def test_exports_are_in_chinese_when_a_font_is_installed(chinese_language, tmp_path):
    if len(fonts.get_font_families()) < 2:
        reason = "no Chinese font is installed"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    stdout = run_export_script(fonts.CHINESE_FONT_FAMILIES, tmp_path)
    assert stdout.startswith("0")
    assert ascii("a（硬币 A）") in stdout
    assert "M-step 1 counts" not in stdout


def test_exports_fall_back_to_english_when_no_font_is_installed(tmp_path):
    stdout = run_export_script([], tmp_path)
    assert stdout.startswith("1")
    assert ascii("a (coin A)") in stdout
    assert "M-step 1 counts" in stdout
