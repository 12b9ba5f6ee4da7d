"""How results print: a heading, a table and remarks, as text or as HTML."""

from __future__ import annotations

import html
import re
import textwrap
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])"
_PLAINER = {"</?t(head|body)>": "", r"<th\b([^>]*)>": r"<td\1><b>", "</th>": "</b></td>"}
_REMARK = "font-size: smaller; margin-bottom: 0.7em"
_LISTS = ("given", "found_in")  # columns that hold tuples of labels


class Report:
    def _report(self) -> tuple[str, pd.DataFrame | None, Iterable[str]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        heading, table, remarks = self._report()
        shown = (
            []
            if table is None
            else [table.to_string(index=_has_labels(table), max_rows=60, float_format=figure)]
        )
        return "\n".join([textwrap.fill(heading, 110), *shown, *(textwrap.fill(r, 110) for r in remarks)])

    def _repr_html_(self) -> str:
        """In the few tags that JupyterLab's export to HTML lets through."""
        heading, table, remarks = self._report()
        shown = (
            ""
            if table is None
            else table.to_html(index=_has_labels(table), max_rows=60, float_format=figure, border=0)
        )
        for tag, plain in _PLAINER.items():
            shown = re.sub(tag, plain, shown)
        notes = "".join(f'<div style="{_REMARK}">{html.escape(remark)}</div>' for remark in remarks)
        return literal(f'<div style="margin-bottom: 0.7em"><b>{html.escape(heading)}</b></div>{shown}{notes}')


def _has_labels(table: pd.DataFrame) -> bool:
    return not isinstance(table.index, pd.RangeIndex)


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """With names in the place of tuples of them."""

    def names(labels: object) -> object:
        return ", ".join(map(str, labels)) if isinstance(labels, tuple) else labels

    return table.assign(**{name: table[name].map(names) for name in _LISTS if name in table})


def as_csv(table: pd.DataFrame) -> bytes:
    """An apostrophe keeps a spreadsheet from running a label as a formula."""
    table = flattened(table)
    for name in [name for name in table if not is_numeric_dtype(table[name]) and name != "mark"]:
        table[name] = table[name].map(lambda label: re.sub(_FORMULA, "'", str(label)), na_action="ignore")
    return table.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")  # Excel needs the mark


def literal(markup: str) -> str:
    """Keep a notebook from typesetting as mathematics what stands between two dollar signs."""
    broken = markup.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
    return f'<div class="tex2jax_ignore mathjax_ignore">{broken}</div>'


def figure(value: float) -> str:
    """Three significant figures, without an exponent where people would not write one.

    >>> figure(1234567.8), figure(0.012345), figure(0), figure(3e-9)
    ('1,234,568', '0.0123', '0', '3e-09')
    """
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}".replace("inf", "∞")


def span(interval: tuple[float, float] | None) -> str:
    """An interval, with digits enough to tell its ends apart."""
    if interval is None:
        return "–"
    low, high = interval
    if figure(low) != figure(high) or low == high:
        return f"{figure(low)} to {figure(high)}"
    digits = next(d for d in range(4, 18) if f"{low:.{d}g}" != f"{high:.{d}g}")
    return f"{low:,.{digits}g} to {high:,.{digits}g}"


def count(number: int | np.integer, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def p_text(pvalue: float, draws: int | None = None) -> str:
    """A p-value as a sentence gives it. The least that a number of random draws allows is only a bound.

    >>> p_text(0.25, 999), p_text(0.001, 999)
    ('p = 0.25', 'p ≤ 0.001')
    """
    if draws is not None and pvalue * (draws + 1) < 1.5:
        return f"p ≤ {figure(pvalue)}"
    return f"p = {figure(pvalue)}" if pvalue > 1e-300 else "p < 1e-300"
