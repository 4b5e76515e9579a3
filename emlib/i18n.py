"""Translate the text that lessons 00 to 04 display. The language is set per process.

The translations are gettext catalogues in locale/. A message with no translation stays English.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

LOCALE_DIRECTORY = Path(__file__).parent / "locale"
LANGUAGES = ("en", "zh")
FULL_WIDTH_PUNCTUATION = "，。；：、！？（）“”"  # these glyphs include their own spacing

_language = "en"


def set_language(code: str) -> None:
    """Set the display language: "en" for English, or "zh" for Simplified Chinese."""
    global _language
    if code not in LANGUAGES:
        raise ValueError(f"The language code must be one of {', '.join(LANGUAGES)}, not {code!r}.")
    _language = code


@contextmanager
def use_language(code: str) -> Iterator[None]:
    """Set the language within a `with` block, and restore the previous one on exit."""
    previous_code = _language
    set_language(code)
    try:
        yield
    finally:
        set_language(previous_code)


def get_language() -> str:
    return _language


@cache
def load_translations(code: str) -> dict[str, str]:
    """Map each English message to its translation, omitting empty and fuzzy entries."""
    if code == "en":
        return {}
    from babel.messages.pofile import read_po

    with open(LOCALE_DIRECTORY / f"{code}.po", "rb") as file:
        catalogue = read_po(file)
    return {
        str(message.id): str(message.string)
        for message in catalogue
        if message.id and message.string and not message.fuzzy
    }


def translate_message(english: str, /, **values: object) -> str:
    """Return `english` in the current language, with `values` substituted for its {fields}."""
    template = load_translations(_language).get(english, english)
    return template.format(**values) if values else template


def mark_for_translation(english: str) -> str:
    """Return `english` unchanged, for the extractor to find. Display it by `translate_message`."""
    return english


def normalize_spacing(text: str) -> str:
    """Remove spaces next to full-width punctuation, unless the current language is English."""
    if _language == "en":
        return text
    return re.sub(f"(?<=[{FULL_WIDTH_PUNCTUATION}]) +| +(?=[{FULL_WIDTH_PUNCTUATION}])", "", text)
