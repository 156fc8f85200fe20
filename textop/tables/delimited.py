"""CSV and TSV files."""

import codecs
import csv
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from textop.tables import grid
from textop.tables.blocks import careful_blocks, fast_blocks
from textop.tables.cells import Notation, anywhere
from textop.tables.dialect import DELIMITERS, ONE_COLUMN, Dialect, Quotes, find_delimiter, malformed
from textop.tables.encodings import as_utf8
from textop.tables.files import File, reading
from textop.tables.numbers import decimal_shown
from textop.tables.source import BATCH_ROWS, Chunk, Source, column_names

_SAMPLE_BYTES = 2**16


class DelimitedSource(Source):
    """A file of rows whose cells are separated by one character."""

    def __init__(
        self,
        file: File,
        *,
        encoding: str | None,
        delimiter: str | None,
        quotes: Quotes,
        header_row: int | None,
    ) -> None:
        self._file, self._encoding = as_utf8(file, encoding)
        if delimiter is None:
            sample = self._file.head(_SAMPLE_BYTES).decode("utf-8-sig", "ignore")
            delimiter = find_delimiter(sample, "\t" if file.suffix in (".tsv", ".tab") else ",")
        self._dialect = Dialect("\t" if delimiter in ("tab", "\\t") else delimiter, quotes)
        rows, ends = self._first_rows(grid.SAMPLE_ROWS + (header_row or 0))
        at = grid.find_header(rows, file.name, header_row)
        if rows[at][1:] and all(name.startswith(" ") for name in rows[at][1:]):
            self._dialect = replace(self._dialect, padded=True)
            rows, ends = self._first_rows(len(rows))
        self.columns = column_names(rows[at])
        self.header_advice = grid.header_advice(at)
        # Semicolons are what spreadsheets write where the comma is the decimal mark.
        self.notation = Notation(
            decimal_seen=decimal_shown(rows[at + 1 :]), expects_point=delimiter != ";"
        )
        self._start, self._above_header, self._empty_rows = ends[at], at, 0

    @property
    def description(self) -> str:
        delimiter = self._dialect.delimiter
        facts = ["TSV" if delimiter == "\t" else "CSV", self._encoding]
        if delimiter not in (",", "\t", ONE_COLUMN):
            facts.append(DELIMITERS.get(delimiter, repr(delimiter)))
        if self.notation.mark == ",":
            facts.append("decimal commas")
        return ", ".join(facts) + grid.describe_skipped(self._above_header, self._empty_rows)

    def _first_rows(self, count: int) -> tuple[list[list[str]], list[int]]:
        """The first rows, and the byte at which each ends."""
        end = len(codecs.BOM_UTF8) if self._file.head(3) == codecs.BOM_UTF8 else 0

        def counted(lines: IO[str]) -> Iterator[str]:
            nonlocal end
            for line in lines:
                end += len(line.encode())
                yield line

        rows, ends = [], []
        with self._file.path.open(encoding="utf-8-sig", newline="") as lines:
            try:
                for row in islice(self._dialect.rows(counted(lines), strict=False), count):
                    rows.append(row)
                    ends.append(end)
            except csv.Error as error:
                raise malformed(error, self._file.name, max(len(rows), 1)) from None
        return rows, ends

    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        name, width = self._file.name, len(self.columns)
        rows = empty_rows = 0
        last_row = []

        def blocks(stream: IO[bytes]) -> Iterator[pa.Table]:
            stream.seek(self._start)
            yield from fast_blocks(stream, self._dialect, width)
            yield from careful_blocks(stream, self._dialect, width, name, rows + 1)

        with reading(name), self._file.path.open("rb") as stream:
            for block in blocks(stream):
                table = _without_empty_rows(block)
                if len(table) and not rows:
                    grid.point_out_units([column[0].as_py() for column in table.columns], name)
                rows, empty_rows = rows + len(table), empty_rows + len(block) - len(table)
                for start in range(0, len(table), BATCH_ROWS):
                    batch = table.slice(start, BATCH_ROWS)
                    last_row = [column[-1].as_py() for column in batch.columns[:3]]
                    yield Chunk([batch.column(at) for at in positions], len(batch))
        self._empty_rows = empty_rows
        grid.point_out_total(last_row, name)


def _without_empty_rows(table: pa.Table) -> pa.Table:
    empty = None
    for column in table.columns:
        blank = pc.fill_null(pc.utf8_is_space(column), True)
        empty = blank if empty is None else pc.and_(empty, blank)
        if not anywhere(empty):
            return table
    return table.filter(pc.invert(empty))
