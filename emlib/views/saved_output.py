"""The static outputs that a saved notebook shows for an explorer when it has no kernel.

An explorer has three outputs: an image, a notice and the widget. JupyterLab has no fallback for a
widget without a kernel, so the notice's style sheet shows either the widget or the other two.
Widget outputs, connected or not, are the only outputs that JupyterLab puts in an `lm-Panel`.
"""

import html

from IPython.display import DisplayHandle, display

from ..i18n import mark_for_translation, translate_message
from .canvas import format_caption_html
from .snapshot import FigureSnapshot

# Child combinators: with descendant combinators, the browser would match these at every frame.
WIDGET_SELECTOR = "> * > .emlib-explorer:not(.jupyter-widgets-disconnected)"
NOTICE_SELECTOR = "> * > .emlib-saved"
STYLE_SHEET = (
    f".jp-OutputArea-child:has(+ * {NOTICE_SELECTOR}):has(+ * + * {WIDGET_SELECTOR}),"
    f".jp-OutputArea-child:has({NOTICE_SELECTOR}):has(+ * {WIDGET_SELECTOR}),"
    f".jp-OutputArea-child:has({NOTICE_SELECTOR}) + :has(> .lm-Panel):not(:has({WIDGET_SELECTOR}))"
    "{display:none!important}"
)
SAVED_NOTICE = mark_for_translation(
    "This is a saved picture. To bring it to life, run this cell and those above it."
)


class SavedOutput:
    """The image and the notice of one explorer."""

    def __init__(self) -> None:
        self._image_id = DisplayHandle().display_id
        self._notice_id = DisplayHandle().display_id
        self._is_displayed = False

    def display_snapshot(
        self, snapshot: FigureSnapshot, caption: str, extra_text: str, update: bool = False
    ) -> None:
        """Display both outputs, or with `update`, replace them if they are already displayed."""
        if update and not self._is_displayed:
            return
        self._is_displayed = True
        data, metadata = snapshot.create_mime_bundle(caption)
        display(data, metadata=metadata, raw=True, display_id=self._image_id, update=update)
        notice_data = _create_notice_data(caption, extra_text)
        display(notice_data, raw=True, display_id=self._notice_id, update=update)


def _create_notice_data(caption: str, extra_text: str) -> dict[str, str]:
    notice = translate_message(SAVED_NOTICE)
    body = f"<b>{notice}</b>{format_caption_html(caption)}"
    if extra_text:
        body += f'<pre class="mathjax_ignore">{html.escape(extra_text)}</pre>'
    return {
        "text/html": f'<style>{STYLE_SHEET}</style><div class="emlib-saved">{body}</div>',
        "text/plain": f"{notice}\n{extra_text}".strip(),
    }
