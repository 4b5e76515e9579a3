"""Write the site: one self-contained HTML file for each source file, and an index per language."""

import html
from pathlib import Path

import nbformat
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from emlib.i18n import get_language, mark_for_translation, translate_message, use_language
from emlib.views.plot_widget import PlotWidget

from ..paths import ROOT
from .lesson import render_lesson
from .links import (
    get_language_directory,
    get_page_language,
    get_page_path,
    read_title,
    render_link,
    rewrite_links,
)
from .markdown import render_markdown

PACKAGE_DIRECTORY = Path(__file__).parent
DOC_PATHS = [ROOT / "docs/notation.md", ROOT / "docs/worksheet.md", ROOT / "docs/reference.md"]
ANSWER_KEY_PATH = ROOT / "docs/worksheet-key.md"
CODE_PATHS = [
    ROOT / "emlib/em.py",
    ROOT / "emlib/models/two_coins.py",
    ROOT / "emlib/models/three_coins.py",
]
OTHER_LANGUAGE_HEADINGS = {"en": "中文", "zh": "English"}
SITE_TITLE = mark_for_translation("The EM algorithm")
SITE_DESCRIPTION = mark_for_translation(
    "The buttons in these pages work with no kernel and no network. To move every slider, and to "
    "do the exercises, open the notebooks."
)


def _inline_module(source):
    """Return a JavaScript expression whose value is the default export of the module `source`."""
    function_body = source.replace("export default", "return")
    return f"(() => {{ {function_body} }})()"


PAGE_STYLE = (
    PlotWidget._css
    + (PACKAGE_DIRECTORY / "site.css").read_text("utf-8")
    + HtmlFormatter().get_style_defs(".highlight")
)
PLAYER_SOURCE = (PACKAGE_DIRECTORY / "player.js").read_text("utf-8")
PAGE_SCRIPT = (
    f"const widget = {_inline_module(PlotWidget._esm)};\n"
    f"const startPlayers = {_inline_module(PLAYER_SOURCE)};\n"
    "startPlayers(widget);"
)


def _read_notebook(path):
    return nbformat.read(path, as_version=4)


def build_site(lesson_paths, output_directory, include_solutions=True, read_lesson=_read_notebook):
    other_paths = list(DOC_PATHS)
    if include_solutions:
        other_paths.append(ANSWER_KEY_PATH)
    other_paths += CODE_PATHS
    source_paths = [*lesson_paths, *other_paths]

    # A previous build with solutions may have written the answer key.
    (output_directory / get_page_path(ANSWER_KEY_PATH)).unlink(missing_ok=True)
    for source_path in source_paths:
        page_path = get_page_path(source_path)
        print("writing", page_path, flush=True)
        body = _render_body(source_path, read_lesson, include_solutions)
        body = rewrite_links(body, source_path, source_paths)
        with use_language(get_page_language(source_path)):
            navigation = _render_navigation(source_path, lesson_paths)
            _write_page(output_directory / page_path, read_title(source_path), body, navigation)
    for language in {"en", *map(get_page_language, lesson_paths)}:
        with use_language(language):
            _write_index(output_directory, language, lesson_paths, other_paths)


def _write_index(output_directory, language, lesson_paths, other_paths):
    index_path = get_language_directory(language) / "index.html"
    same_language = [path for path in lesson_paths if get_page_language(path) == language]
    other_language = [path for path in lesson_paths if get_page_language(path) != language]
    sections = {
        translate_message("Lessons"): same_language,
        OTHER_LANGUAGE_HEADINGS[language]: other_language,
        translate_message("Other pages"): other_paths,
    }
    title = translate_message(SITE_TITLE)
    description = translate_message(SITE_DESCRIPTION)
    body = f"<h1>{title}</h1><p>{description}</p>"
    for heading, source_paths in sections.items():
        if source_paths:
            items = "".join(f"<li>{render_link(path, index_path)}" for path in source_paths)
            body += f"<h2>{heading}</h2><ul>{items}</ul>"
    _write_page(output_directory / index_path, title, body)


def _render_body(source_path, read_lesson, include_solutions):
    if source_path.suffix == ".ipynb":
        return render_lesson(source_path, read_lesson(source_path), include_solutions)
    text = source_path.read_text("utf-8")
    if source_path.suffix == ".md":
        return render_markdown(text, source_path.parent)
    highlighted_code = highlight(text, PythonLexer(), HtmlFormatter())
    return f'<h1>{read_title(source_path)}</h1><div class="source">{highlighted_code}</div>'


def _render_navigation(source_path, lesson_paths):
    """Link to the index and, from a lesson, to the adjacent lessons of the same directory."""
    index_label = translate_message("Contents")
    links = [f'<a href="index.html">{index_label}</a>']
    if source_path in lesson_paths:
        page_path = get_page_path(source_path)
        siblings = [path for path in lesson_paths if path.parent == source_path.parent]
        index = siblings.index(source_path)
        if index > 0:
            links.insert(0, render_link(siblings[index - 1], page_path, "← {}", "prev"))
        if index + 1 < len(siblings):
            links.append(render_link(siblings[index + 1], page_path, "{} →", "next"))
    return f"<nav>{''.join(links)}</nav>"


def _write_page(output_path, title, body, navigation=""):
    script = f'<script type="module">{PAGE_SCRIPT}</script>' if "emlib-explorer" in body else ""
    output_path.parent.mkdir(parents=True, exist_ok=True)
    output_path.write_text(
        f'<!doctype html><html lang="{get_language()}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{html.escape(title)}</title><style>{PAGE_STYLE}</style>"
        f"{navigation}<main>{body}</main>{navigation}{script}</html>",
        "utf-8",
    )
