"""Source listings of a user's function and the library's, side by side."""

import html
import inspect
import re
import textwrap
from collections.abc import Callable
from typing import Any

from ..i18n import translate_message

# The text of a one-line docstring or of a trailing comment.
COMMENT_PATTERN = re.compile('(?<=""").+(?=""")|(?<=  # ).+')


class SourceListings:
    def __init__(self, sources_by_title: dict[str, str]) -> None:
        self.sources_by_title = sources_by_title

    def __repr__(self) -> str:
        return "\n".join(f"# {title}\n{source}" for title, source in self.sources_by_title.items())

    def _repr_html_(self) -> str:
        return "".join(
            '<div style="display:inline-block;vertical-align:top;margin:0 1.5em .5em 0">'
            f'<b>{title}</b><pre style="margin:.3em 0">{html.escape(source)}</pre></div>'
            for title, source in self.sources_by_title.items()
        )


def beside(yours: Callable[..., object], emlibs: Callable[..., object]) -> SourceListings:
    """Show the source of the functions `yours` and `emlibs` side by side."""
    return SourceListings(
        {
            translate_message("Yours"): _get_translated_source(yours),
            translate_message("emlib's"): _get_translated_source(emlibs),
        }
    )


def _get_translated_source(function: Callable[..., object]) -> str:
    """Return the source without decorators, and with its comments in the current language."""
    model: Any = getattr(function, "__self__", None)
    if hasattr(model, "get_core_method"):  # a public step only validates, and calls the core
        function = model.get_core_method(function)
    source = textwrap.dedent(inspect.getsource(function))
    source = COMMENT_PATTERN.sub(lambda match: translate_message(match[0]), source)
    return source[source.find("def ") :]
