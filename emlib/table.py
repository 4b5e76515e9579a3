"""Tables that read well both as text and in a notebook."""

import html
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from .i18n import translate_message
from .parameters.schema import FieldKind, ParameterSchema, Theta

# Okabe & Ito's colour-blind-safe palette. A component keeps its colour in every table and plot.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8C6D31", "#666666"]
MAX_THETA_ROWS = 40


def get_component_colour(component: int) -> str:
    return COLOURS[component % len(COLOURS)]


class Table:
    """Rows of cells under a header. `tints` gives each column's component index, or None.

    With a `fold`, such as "Answer", the table is hidden until the reader clicks on that word.
    """

    def __init__(
        self,
        header: Sequence[str],
        rows: Iterable[Iterable[object]],
        digits: int = 3,
        tints: Sequence[int | None] = (),
        fold: str = "",
    ) -> None:
        self.tints = dict(enumerate(tints))
        self.fold = html.escape(fold)
        self.lines = [[_format_cell(cell, digits) for cell in row] for row in (header, *rows)]

    def __repr__(self) -> str:
        widths = [max(map(compute_display_width, column)) for column in zip(*self.lines)]
        return "\n".join("  ".join(map(_align_right, line, widths)) for line in self.lines)

    def _repr_html_(self) -> str:
        rows = ""
        for index, line in enumerate(self.lines):
            tag = "td" if index else "th"
            cells = [self._render_cell(tag, column, text) for column, text in enumerate(line)]
            rows += f"<tr>{''.join(cells)}</tr>"
        # The classes keep a $ in a column's name from being typeset as mathematics.
        table = (
            '<table class="mathjax_ignore tex2jax_ignore" '
            f'style="font-size:1em;border-collapse:collapse;margin:0">{rows}</table>'
        )
        return f"<details><summary>{self.fold}</summary>{table}</details>" if self.fold else table

    def _render_cell(self, tag: str, column: int, text: str) -> str:
        style = "text-align:right;padding:.15em .7em"
        component = self.tints.get(column)
        if component is not None:
            style += f";background:{get_component_colour(component)}38"
        if tag == "th":
            style += ";white-space:nowrap"
        return f'<{tag} style="{style}">{html.escape(text)}</{tag}>'


def compute_display_width(text: str) -> int:
    """Return the number of monospace columns: two for each East Asian wide character."""
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def create_theta_table(schema: ParameterSchema, theta: Theta, names: Sequence[str]) -> Table:
    """Tabulate one θ, with a column for each named component if its fields are so arranged."""
    k = len(names) if any(spec.per_component for spec in schema.fields) else 0
    rows = []
    for spec, field in zip(schema.fields, theta):
        columns = field if spec.per_component else np.array([field] * max(k, 1))
        for index in np.ndindex(columns.shape[1:]):
            label = spec.format_label(index, first_axis=int(spec.per_component))
            rows.append([label, *(_format_entry(column[index], spec.kind) for column in columns)])
    titles = [translate_message(name) for name in names] if k else [translate_message("estimate")]
    if len(rows) > MAX_THETA_ROWS:
        rows[MAX_THETA_ROWS:] = [["(more in .theta)"] + ["…"] * len(titles)]
    return Table(["", *titles], rows, tints=[None, *range(k)])


def _format_cell(cell: object, digits: int) -> str:
    return f"{cell:z.{digits}f}" if isinstance(cell, float) else str(cell)


def _align_right(text: str, width: int) -> str:
    return " " * (width - compute_display_width(text)) + text


def _format_entry(value: float, kind: FieldKind) -> str:
    is_probability = kind in (FieldKind.PROBABILITY, FieldKind.SIMPLEX)
    if is_probability or value == 0 or 1e-2 <= abs(value) < 1e12:
        return f"{value:z.4f}"
    return f"{value:.3e}"
