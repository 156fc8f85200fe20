"""The rows of a grid of cells that are not data: titles, units, totals and footnotes."""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from numbers import Real
from statistics import median_low
from typing import Any, TypeAlias

import numpy as np

from textop.errors import DataError
from textop.schema.spelling import MISSING_WORDS
from textop.tables.values.cells import STRING
from textop.tables.values.conversion import as_cells
from textop.tables.values.numbers import Spelt

SAMPLE_ROWS = 100
MAX_TITLES = 20
EDGE_ROWS = 12
"""How many of the first and of the last rows are compared, to find those that are not data."""
TITLES, EMPTY, UNITS, TOTALS = "{} above the header", "empty {}", "{} of units", "{} of totals"

Row: TypeAlias = Sequence[Any]
Total: TypeAlias = Callable[[int], float]
"""The sum of all rows of the column at a position."""

_TOTAL = (
    r"(?:grand |sub-? ?)?totals?|sum|totaux|totale|totaal|summe|gesamt\w*|suma|итого|[合总総][计計]"
)
_LABEL = re.compile(rf"(?:{_TOTAL}|average|mean|count|min|max)\W*(?:\d[\d,.]*(?: \w+)?\W*)?", re.I)
_NUMBER = re.compile(r"[^\d]{0,5}\d[\d.,'’\s]{0,30}(?:[eE][+-]?\d+)?[^\d\s]{0,9}\s*")
_BLANK = re.compile(r"[-–—=\s]*|all", re.I)
_DESCRIPTION = re.compile(r"[(\[].{1,20}[)\]]|text|string|n/a|none|[ymdhs]{2,4}([/.: -]\w+)+", re.I)
_ENOUGH_ADDENDS = 8  # with fewer, a row may equal their sum by chance


def find_header(rows: Sequence[Row], name: str, header_row: int | None) -> int:
    """The index of the header among the first rows: the first that is not blank or a title."""
    if header_row is not None:
        if not 1 <= header_row <= len(rows) or not reach(rows[header_row - 1]):
            raise DataError(f"{name} has no header in row {header_row}. Correct --header-row.")
        return header_row - 1
    used = {at: row for at, row in enumerate(rows) if reach(row)}
    if not used:
        raise DataError(f"{name} is empty. A table needs a header row.")
    reaches = [reach(row) for row in used.values()]
    if median_low(map(len, used.values())) == 1 or sum(cells > 1 for cells in reaches) < 2:
        return min(used)
    # Only the lower rows are sure to be the table's.
    width = max(median_low(reaches[len(reaches) // 2 :]), 2)
    headers = (at for at, row in islice(used.items(), MAX_TITLES + 1) if not _is_title(row, width))
    return next(headers, min(used))


def _is_title(row: Row, width: int) -> bool:
    """A title, or a label and its value, stops well short of the table's last column."""
    filled = sum(bool(str(cell).strip()) for cell in row)
    return filled <= 2 and reach(row) + filled <= width


def header_advice(above_header: int) -> str:
    return f" If the header is not row {above_header + 1}, set --header-row."


def reach(row: Row) -> int:
    """The number of cells up to the last one that holds something."""
    for at in range(len(row), 0, -1):
        if str(row[at - 1]).strip():
            return at
    return 0


def numbers_in(cells: Any, decimal: str | None = None) -> np.ndarray:
    """A column's numbers, with NaN for any other cell. `decimal` settles those like 1,200."""
    cells = as_cells(cells, "number", "")
    if cells.type != STRING:
        return np.asarray(cells.cast("float64", safe=False), float)
    spelt = Spelt.of(cells)
    return np.asarray(spelt.values(decimal or spelt.notation.get("decimal")), float)


def _may_be_number(cell: object) -> bool:
    is_spelt = isinstance(cell, str) and _NUMBER.fullmatch(cell)
    return bool(is_spelt) or (isinstance(cell, Real) and not isinstance(cell, bool))


def is_subtotal(row: Row, above: Row) -> bool:
    """Whether the row's label is "Subtotal", or "Total" with the name of the group above it."""
    return any(
        isinstance(cell, str)
        and re.fullmatch(rf"sub-? ?total:?|{group} total|total (for )?{group}", cell.strip(), re.I)
        for cell, name in zip(row, above, strict=False)
        for group in [re.escape(str(name).strip()[:100])]
    )


class Edge:
    """The first rows of a table, or its last ones from the bottom up."""

    def __init__(self, rows: Sequence[Row], total: Total) -> None:
        self._total, shape = total, (len(rows), len(rows[0]) if rows else 0)
        cells = [cell if _may_be_number(cell) else None for row in rows for cell in row]
        self._numbers = numbers_in(cells).reshape(shape)
        texts = ["" if cell is None or cell != cell else str(cell) for r in rows for cell in r]
        texts = ["" if _BLANK.fullmatch(text) else text.strip() for text in texts]
        self._texts = np.array(texts, object).reshape(shape)
        self._is_word = (self._texts != "") & np.isnan(self._numbers)
        self._is_table = shape[0] > 1 and shape[1] > 1

    def units(self) -> int:
        """1 if the first row has words or dashes above the numbers, and no value above the rest."""
        if not self._is_table:
            return 0
        is_number = ~np.isnan(self._numbers[1:])
        has_numbers = is_number.sum(axis=0) > self._is_word[1:].sum(axis=0) * 4
        units, others = self._texts[0, has_numbers], self._texts[0, ~has_numbers]
        named = sum(unit.lower() not in MISSING_WORDS for unit in units)
        if not np.isnan(self._numbers[0, has_numbers]).all() or (any(others) and not named):
            return 0
        return int(named > 1 or all(not text or _DESCRIPTION.fullmatch(text) for text in others))

    def totals(self) -> int:
        """How many rows at the edge are totals, with any footnotes that lie outside them."""
        count = 0
        for at in range(min(len(self._texts) - 2, EDGE_ROWS // 2) if self._is_table else 0):
            if self._is_total(at):
                count = at + 1
            elif np.count_nonzero(self._texts[at]) > 1 or self._texts.shape[1] == 2:
                break
        return count

    def _is_total(self, at: int) -> bool:
        own, inner = self._numbers[at], np.nan_to_num(self._numbers[at + 1 :])
        words = set(self._texts[at, self._is_word[at]])
        has_gap = bool(((self._texts[at] == "") & (self._texts[at + 1 :] != "").any(axis=0)).any())
        # Adding up a column takes a pass over the table, so it is left for numbers that stand out.
        least = np.maximum(0.99 * abs(inner.sum(axis=0)), abs(inner).sum(axis=0) / 3)
        is_large = (abs(own) >= least) & (own != 0)
        if len(words) == 1 and _LABEL.fullmatch(label := words.pop()):
            is_value = label in self._texts[at + 1 :] or np.isnan(own).all()
            if not is_value and (has_gap or is_large.any()):
                return True
        addends = np.count_nonzero(inner, axis=0) * (is_large & (inner != own).all(axis=0))
        needed = 2 if has_gap and not self._is_word[at].any() else _ENOUGH_ADDENDS
        if addends.sum() < needed:
            return False
        outer = np.nansum(self._numbers[: at + 1], axis=0)
        rest = [self._total(c) - outer[c] if addends[c] > 1 else 0 for c in range(len(own))]
        return bool(addends[np.isclose(rest, own, rtol=1e-3, atol=0)].sum() >= needed)


def leading_rows(rows: Sequence[Row], total: Total) -> dict[str, int]:
    """How many of a table's first rows are units, and how many after those are totals."""
    edge = Edge(rows, total)
    units = edge.units()
    return {UNITS: units, TOTALS: (Edge(rows[1:], total) if units else edge).totals()}
