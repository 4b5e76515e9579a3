"""Render Markdown as HTML. Formulas become MathML, which needs no script and no network."""

import html
import re
import unicodedata

from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

MATHVARIANT_PATTERN = re.compile(r'<(m[ino]|mtext) mathvariant="(?!normal)([\w-]+)">([^<]*)')
FONT_STYLE_PATTERN = re.compile("BOLD|ITALIC|SCRIPT|FRAKTUR|DOUBLE|STRUCK|SANS|SERIF|MONOSPACE")
OPERATOR_NAME_PATTERN = re.compile(r"\\(log|exp|det|max|min)(?![a-z_^])")
LETTERLIKE_SYMBOLS = range(0x2102, 0x2135)
MATHEMATICAL_ALPHANUMERIC_SYMBOLS = range(0x1D400, 0x1D800)


def _build_styled_character_table():
    """Map (font styles, plain character) to the Unicode character with those styles."""
    table = {}
    for code_point in [*LETTERLIKE_SYMBOLS, *MATHEMATICAL_ALPHANUMERIC_SYMBOLS]:
        character = chr(code_point)
        name = unicodedata.name(character, "").replace("BLACK-LETTER", "FRAKTUR")
        styles = frozenset(FONT_STYLE_PATTERN.findall(name))
        plain_character = unicodedata.normalize("NFKC", character)
        table.setdefault((styles, plain_character), character)
    return table


STYLED_CHARACTERS = _build_styled_character_table()


def _get_styled_character(character, styles):
    """Fall back to the upright style, since Unicode has no italic digits, and then to no style."""
    upright_character = STYLED_CHARACTERS.get((styles - {"ITALIC"}, character), character)
    return STYLED_CHARACTERS.get((styles, character), upright_character)


def _replace_mathvariant(match):
    """Replace the `mathvariant` attribute, which Chromium ignores, with styled characters."""
    tag, variant, text = match.groups()
    styles = frozenset(variant.upper().split("-"))
    characters = [_get_styled_character(character, styles) for character in html.unescape(text)]
    return f"<{tag}>{html.escape(''.join(characters))}"


def render_mathml(tex, display="inline"):
    spaced_tex = OPERATOR_NAME_PATTERN.sub(r"\\,\g<0>\\,", tex)  # TeX adds these thin spaces itself
    return MATHVARIANT_PATTERN.sub(_replace_mathvariant, convert(spaced_tex, display=display))


class MathMLRenderer(IPythonRenderer):
    def inline_math(self, body):
        return render_mathml(body)

    def block_math(self, body):
        return render_mathml(body, "block")

    def latex_environment(self, name, body):
        return render_mathml(rf"\begin{{{name}}}{body}\end{{{name}}}", "block")

    def block_html(self, text):
        """The base class parses `text` to embed images, which closes an open <details> tag."""
        return super().block_html(text) if "<img" in text else text + "\n"

    def inline_html(self, text):
        return super().inline_html(text) if "<img" in text else text

    def heading(self, text, level, **_):
        """Give the heading the same anchor as GitHub does."""
        anchor = re.sub(r"<[^>]*>|&\w+;|[^\w -]", "", text.lower()).replace(" ", "-")
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'


def render_markdown(source, image_directory, attachments=None):
    """Return HTML that embeds the images from `image_directory` and from `attachments`."""
    renderer = MathMLRenderer(
        escape=False, embed_images=True, path=str(image_directory), attachments=attachments or {}
    )
    return MarkdownWithMath(renderer=renderer).render(source)
