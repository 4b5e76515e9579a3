"""The explorer for tosses that the user types, which it saves in a text file."""

import hashlib
import html
from functools import lru_cache
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ...api.three_coins import ThreeCoins
from ...api.two_coins import TwoCoins
from ...i18n import translate_message
from ...io import atomic_write
from ..dispatch import get_coin_views
from ..explorer import Explorer, Scene
from ..runs import parse_start_entries

CoinModelClass = type[TwoCoins | ThreeCoins]
MAX_NOTEBOOK_CHARACTERS = 5_000  # of the typed text, in the notebook's saved output
REPLACEMENT_CHARACTER = "\ufffd"

_latest_explorer_by_path: dict[Path, "TypedTossesExplorer"] = {}


class TypedTossesExplorer(Explorer):
    """A coin explorer with a `text_area` for the data, and a `summary_label` of what it parsed."""

    def __init__(
        self, model_class: CoinModelClass, default_text: str, path: Path, start: object
    ) -> None:
        self.path = path
        self.text_area = widgets.Textarea(default_text, rows=21)
        self.summary_label = widgets.HTML()
        self._parse_model: Any = lru_cache(1)(model_class.from_text)
        self._conflict_message = ""
        self._save_error_message = ""

        def create_scene(text: str) -> Scene:
            return get_coin_views(self._parse_model(text)).create_scene()

        default_model = self._parse_model(default_text)
        coin_views = get_coin_views(default_model)
        sliders = coin_views.create_sliders(**parse_start_entries(default_model, start))
        super().__init__(
            create_scene,
            controls={"text": self.text_area} | sliders,
            presets=dict(list(coin_views.presets.items())[1:3]),  # two buttons fit in the row
            sidebar=[widgets.HTML(translate_message("<b>Your tosses</b>")), self.text_area],
            notes=[self.summary_label],
        )

        self._saved_content = path.read_bytes() if path.exists() else None
        if self._saved_content is not None:
            saved_text = self._saved_content.decode("utf-8-sig", "replace")
            self.text_area.value = saved_text.replace("\r\n", "\n")
        self._update_summary()
        self.text_area.observe(self._handle_text_change, "value")
        _latest_explorer_by_path[path] = self

    def get_saved_text(self) -> str:
        if self._save_error_message:
            title = translate_message("Your tosses:")
        elif self._saved_content:
            title = translate_message("Your tosses, which are also in {file}:", file=self.path.name)
        else:
            return ""
        text = self.text_area.value
        if len(text) > MAX_NOTEBOOK_CHARACTERS:
            text = text[:MAX_NOTEBOOK_CHARACTERS] + "…"
        return f"{title}\n{text}"

    def _handle_text_change(self, change: Any) -> None:
        self._save_text(change.new, previous_text=change.old)
        self._update_summary()
        self.display_saved_output(update=True)
        # The last keystrokes before Shift + Enter can arrive after the cell has run again.
        latest_explorer = _latest_explorer_by_path[self.path]
        if latest_explorer is not self and latest_explorer.text_area.value == change.old:
            latest_explorer.text_area.value = change.new

    def _save_text(self, text: str, previous_text: str) -> None:
        """Write `text`, and back up the file first if the user has not seen its content."""
        content = text.encode("utf-8", "replace")
        seen_contents: list[bytes | None] = [content]
        if REPLACEMENT_CHARACTER not in previous_text:  # the file decoded without errors
            seen_contents.append(self._saved_content)
        try:
            backup_path = atomic_write.write_atomically(
                self.path, content, lambda old_content: old_content in seen_contents
            )
        except OSError as error:
            self._save_error_message = translate_message(
                " Not saved ({why}): copy them somewhere safe.", why=error.strerror
            )
            return
        self._saved_content = content
        self._save_error_message = ""
        if backup_path:
            self._conflict_message = translate_message(
                " The file had changed meanwhile; that version is now {file}.",
                file=backup_path.name,
            )

    def _update_summary(self) -> None:
        try:
            model = self._parse_model(self.text_area.value)
        except ValueError:
            data_summary = translate_message("Nothing read.")
        else:
            data_summary = get_coin_views(model).describe_data()
        file_summary = html.escape(self._describe_file() + self._conflict_message)
        self.summary_label.value = (
            '<div class="mathjax_ignore" style="line-height:1.4">'
            f"<b>{data_summary}</b>{file_summary}</div>"
        )

    def _describe_file(self) -> str:
        if self._save_error_message:
            return self._save_error_message
        file_name = self.path.name
        if self._saved_content is None:
            return translate_message(" What you type is kept in the file {file}.", file=file_name)
        return translate_message(" The text is kept in the file {file}.", file=file_name)


def your_tosses(
    kind: CoinModelClass, text: str, file: str | Path = "", start: object = None
) -> Explorer:
    """Return the explorer for `kind`, TwoCoins or ThreeCoins, with a text area for the tosses.

    The text area shows `file` if that exists, and otherwise `text`. The default file name depends
    on `text`, so that tosses saved earlier never override new ones given in the cell.
    """
    digest = hashlib.sha256(f"{kind.__name__} {text}".encode()).hexdigest()[:4]
    path = Path(file or f"my-tosses-{digest}.txt").absolute()
    return TypedTossesExplorer(kind, text, path, start)
