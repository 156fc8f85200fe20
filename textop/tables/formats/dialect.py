"""How a delimited file marks off its cells."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from statistics import mode
from typing import Any, Literal

from textop.errors import DataError
from textop.tables.margins import SAMPLE_ROWS

Quotes = Literal["double", "backslash", "none"]

ONE_COLUMN = "\x1f"
DELIMITERS = {",": "", ";": ", semicolons", "\t": "", "|": ", bars", ONE_COLUMN: ""}
"""With what a table's description says of each."""
MAX_CELL_CHARACTERS = 100_000_000


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quotes: Quotes | None = None
    """None is double, unless a cell then looks like several rows."""
    padded: bool = False
    """Whether a space follows each delimiter."""

    def __post_init__(self) -> None:
        if len(self.delimiter.encode()) != 1 or self.delimiter in '"\\\r\n\0':
            raise DataError(f'--delimiter must be one character or "tab", not {self.delimiter!r}.')

    @property
    def is_odd(self) -> bool:
        return self.padded or self.quotes in ("backslash", "none")

    def rows(self, lines: Iterable[str], *, strict: bool = True) -> Any:
        csv.field_size_limit(MAX_CELL_CHARACTERS)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_NONE if self.quotes == "none" else csv.QUOTE_MINIMAL,
            escapechar="\\" if self.quotes == "backslash" else None,
            skipinitialspace=self.padded,
            strict=strict,
        )


def find_delimiter(sample: str, usual: str) -> str:
    """Of the marks that split most rows of `sample`, the one that CleverCSV finds most regular."""
    splits = {mark: _widths(sample, mark) for mark in dict.fromkeys([usual, *",;\t|"])}
    marks = [mark for mark, widths in splits.items() if _has_columns(widths)]
    if not marks:  # under a header of one cell, a comma is part of the text
        return next((m for m, widths in splits.items() if widths and widths[0] > 1), ONE_COLUMN)
    if not marks[1:]:
        return marks[0]

    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    dialects = [SimpleDialect(mark, '"', "") for mark in marks]
    detector = ConsistencyDetector(skip=False)
    scores = detector.compute_consistency_scores(sample.replace("\0", ""), dialects)
    # A mark that the header lacks may still split every row, as in a column of "a|b|c".
    return str(
        max(dialects, key=lambda d: (splits[d.delimiter][0] > 1, scores[d].Q or 0)).delimiter
    )


def _has_columns(widths: list[int]) -> bool:
    """Whether most rows are split: evenly, if the first is not, as it must then be a title."""
    split = [width for width in widths if width > 1]
    return 2 * (split.count(mode(split)) if split and widths[0] == 1 else len(split)) > len(widths)


def _widths(sample: str, delimiter: str) -> list[int]:
    rows = Dialect(delimiter).rows(io.StringIO(sample, newline=""), strict=False)
    return [len(row) for row in islice(filter(None, rows), SAMPLE_ROWS)]


def malformed(error: csv.Error, name: str, row: int) -> DataError:
    if "limit" in str(error):
        problem = f"has over {MAX_CELL_CHARACTERS:,} characters. Close its quotes, or split it."
    else:
        problem = (
            "opens with a double quote but doesn't end with one. "
            "Correct it, or set --quotes to none or backslash."
        )
    return DataError(f"{name}, row {row:,}: a cell {problem}", row=row)
