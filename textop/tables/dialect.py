"""How a delimited file marks off its cells."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from textop.errors import DataError
from textop.tables.grid import SAMPLE_ROWS

Quotes = Literal["double", "backslash", "none"]

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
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
    """The delimiter of a file that starts with `sample`."""
    candidates = [mark for mark in dict.fromkeys([usual, *DELIMITERS]) if mark in sample]
    if len(candidates) < 2 and not set(candidates) - {usual}:
        return usual
    if _is_plain(sample, usual):
        return usual

    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    dialects = [SimpleDialect(mark, '"', "") for mark in candidates]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(
        sample.replace("\0", ""), dialects
    )
    return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)


def _is_plain(sample: str, delimiter: str) -> bool:
    """Whether the first rows are a regular table as they stand, so that no detector is needed."""
    with suppress(csv.Error, ValueError):
        lines = io.StringIO(sample, newline="")
        header, *rows = islice(Dialect(delimiter).rows(lines, strict=False), SAMPLE_ROWS)
        has_others = any(mark in name for name in header for mark in DELIMITERS)
        # The sample may end inside its last row.
        widths = {len(row) for row in rows[:-1] or rows if row}
        if len(header) == 1 and any(mark in "".join(rows[0]) for mark in DELIMITERS if rows):
            return False
        return not has_others and widths <= {len(header)}
    return False
