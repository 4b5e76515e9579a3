"""The path, language and title of each source file's page, and the links between pages.

A `source_path` is a file in the repository. A `page_path` is relative to the site's root.
"""

import html
import os
import re
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import nbformat

from ..paths import ROOT

LINK_PATTERN = re.compile(r'<a href="(?P<url>[^"#][^"]*)"[^>]*>(?P<text>.*?)</a>', re.DOTALL)
TITLE_PATTERN = re.compile("^# (.*)", re.MULTILINE)


def get_page_language(source_path):
    return "zh" if source_path.parent.name == "zh" else "en"


def get_language_directory(language):
    return Path() if language == "en" else Path(language)


def get_page_path(source_path):
    return get_language_directory(get_page_language(source_path)) / f"{source_path.stem}.html"


def read_title(source_path):
    """Return a Python file's path, or else the first top-level heading, or else the file's stem."""
    if source_path.suffix == ".py":
        return source_path.relative_to(ROOT).as_posix()
    if source_path.suffix == ".ipynb":
        cells = nbformat.read(source_path, as_version=4).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    else:
        text = source_path.read_text("utf-8")
    heading = TITLE_PATTERN.search(text)
    return heading[1] if heading else source_path.stem


def render_link(source_path, from_page_path, text_template="{}", relation=None):
    """Return a link to the page of `source_path`, with its title in `text_template`."""
    url = _get_relative_url(source_path, from_page_path)
    rel_attribute = f' rel="{relation}"' if relation else ""
    text = text_template.format(html.escape(read_title(source_path)))
    return f'<a href="{url}"{rel_attribute}>{text}</a>'


def rewrite_links(body, source_path, site_source_paths):
    """Point relative links at pages. A link to a file outside `site_source_paths` becomes text."""
    resolved_paths = {path.resolve() for path in site_source_paths}

    def rewrite_link(match):
        url = urlsplit(html.unescape(match["url"]))
        if url.scheme or url.netloc:
            return match[0]
        target_path = (source_path.parent / unquote(url.path)).resolve()
        if target_path not in resolved_paths:
            return match["text"]
        page_url = _get_relative_url(target_path, get_page_path(source_path))
        if url.fragment:
            page_url += html.escape(f"#{url.fragment.lower()}")
        return f'<a href="{page_url}">{match["text"]}</a>'

    return LINK_PATTERN.sub(rewrite_link, body)


def _get_relative_url(source_path, from_page_path):
    relative_path = os.path.relpath(get_page_path(source_path), from_page_path.parent)
    return quote(Path(relative_path).as_posix())
