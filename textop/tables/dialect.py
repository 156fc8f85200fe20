"""How a delimited file marks off its cells."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import mode
from typing import Literal

from textop.errors import DataError
from textop.tables.grid import SAMPLE_ROWS

Quotes = Literal["double", "backslash", "none"]

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
ONE_COLUMN = "\x1f"
MAX_CELL_CHARACTERS = 100_000_000


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quotes: Quotes = "double"
    padded: bool = False
    """Whether a space follows each delimiter."""

    def __post_init__(self) -> None:
        if len(self.delimiter.encode()) != 1 or self.delimiter in '"\\\r\n\0':
            raise DataError(f'--delimiter must be one character or "tab", not {self.delimiter!r}.')

    def rows(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[list[str]]:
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
    """The delimiter of a file that starts with `sample`. The detector is slow, so it comes last."""
    splits = {mark: _split(sample, mark) for mark in dict.fromkeys([usual, *DELIMITERS])}
    candidates = [mark for mark, rows in splits.items() if _has_columns(rows)]
    if not candidates:
        # Under a header of one cell, a comma is part of the text.
        return next((m for m, rows in splits.items() if rows and rows[0][1:]), ONE_COLUMN)
    if len(candidates) == 1:
        return candidates[0]
    header, *rows = splits[candidates[0]]
    is_regular = all(len(row) == len(header) for row in rows[:-1])  # The last may be cut short.
    if is_regular and not any(mark in name for name in header for mark in candidates):
        return candidates[0]

    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    dialects = [SimpleDialect(mark, '"', "") for mark in candidates]
    detector = ConsistencyDetector(skip=False)
    scores = detector.compute_consistency_scores(sample.replace("\0", ""), dialects)
    return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)


def _has_columns(rows: list[list[str]]) -> bool:
    """Whether most rows are split: evenly, if the first is not, as it must then be a title."""
    widths = [len(row) for row in rows if len(row) > 1]
    if widths and len(rows[0]) == 1:
        return 2 * widths.count(mode(widths)) > len(rows)
    return 2 * len(widths) > len(rows)


def _split(sample: str, delimiter: str) -> list[list[str]]:
    rows = Dialect(delimiter).rows(io.StringIO(sample, newline=""), strict=False)
    return list(islice(filter(None, rows), SAMPLE_ROWS))


def malformed(error: csv.Error, name: str, row: int) -> DataError:
    if "limit" in str(error):
        problem = f"has over {MAX_CELL_CHARACTERS:,} characters. Close its quotes, or split it."
    else:
        problem = (
            "opens with a double quote but doesn't end with one. "
            "Correct it, or set --quotes to none or backslash."
        )
    return DataError(f"{name}, row {row:,}: a cell {problem}", row=row)
