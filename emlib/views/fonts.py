"""Font selection for raster and PDF output. matplotlib bundles no Chinese font.

A live plot needs no font, since the browser renders its text.
"""

import re
from contextlib import suppress
from functools import cache

from matplotlib import font_manager

from .. import i18n
from ..i18n import mark_for_translation, translate_message

CHINESE_FONT_FAMILIES = [
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC"),
    *("WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),
    *("Microsoft YaHei", "DengXian", "SimHei", "SimSun"),  # Windows
    *("PingFang SC", "Hiragino Sans GB", "Heiti SC", "Heiti TC", "Songti SC"),  # macOS
    "Arial Unicode MS",
]
CHINESE_TEST_TEXT = "硬币对数似然"
MISSING_FONT_WARNING = mark_for_translation(
    "This machine has no Chinese font, so saved and exported pictures lose their Chinese labels. "
    "On Debian or Ubuntu, run sudo apt install fonts-wqy-microhei; elsewhere, install Noto Sans "
    "SC. Then restart the kernel."
)

_pending_warnings = [MISSING_FONT_WARNING]


def get_font_families() -> list[str]:
    """Return the default family, followed by a Chinese family if one is installed."""
    return _find_font_families(i18n.get_language())


@cache
def _find_font_families(language: str) -> list[str]:
    if language == "zh" and not _find_chinese_families():
        _register_system_fonts()
    return ["DejaVu Sans", *_find_chinese_families()[:1]]


def _register_system_fonts() -> None:
    """Add the fonts that were installed after matplotlib built its font cache."""
    cached_paths = {font.fname for font in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - cached_paths:
        with suppress(OSError, RuntimeError, NotImplementedError):
            font_manager.fontManager.addfont(path)


def _find_chinese_families() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [
        family
        for family in CHINESE_FONT_FAMILIES
        if family in installed and _has_glyphs([family], CHINESE_TEST_TEXT)
    ]


def _has_glyphs(families: list[str], text: str) -> bool:
    fonts = [font_manager.get_font(font_manager.findfont(family)) for family in families]
    return all(any(font.get_char_index(ord(character)) for font in fonts) for character in text)


def can_draw(text: str) -> bool:
    """Return whether the selected fonts have a glyph for every character of `text`."""
    return text.isascii() or _has_glyphs(get_font_families(), text.replace("\n", ""))


def replace_missing_glyphs(text: str) -> str:
    """If glyphs are missing, return the English source of `text`, or else replace them with …."""
    if can_draw(text):
        return text
    for english, translation in i18n.load_translations(i18n.get_language()).items():
        if translation == text.strip():
            return english
    characters = [character if can_draw(character) else "…" for character in text]
    return re.sub("…+", "…", "".join(characters))


def is_chinese_font_missing() -> bool:
    return i18n.get_language() == "zh" and len(get_font_families()) < 2


def pop_font_warning() -> str:
    """Return MISSING_FONT_WARNING the first time that it applies, and otherwise ""."""
    if is_chinese_font_missing() and _pending_warnings:
        return translate_message(_pending_warnings.pop())
    return ""
