"""CSV and TSV files."""

import codecs
import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from textop.errors import DataError
from textop.tables.cells import STRING, Notation, anywhere, blank_out, quoted
from textop.tables.dialect import DELIMITERS, MAX_CELL_CHARACTERS, Dialect, Quotes, find_delimiter
from textop.tables.encodings import as_utf8
from textop.tables.files import File, reading
from textop.tables.grid import SAMPLE_ROWS, describe_skipped, find_header, reach
from textop.tables.numbers import decimal_marks
from textop.tables.source import BATCH_BYTES, BATCH_ROWS, Chunk, Source, column_names

_SAMPLE_BYTES = 2**15


class DelimitedSource(Source):
    """Arrow reads the file for as long as it is regular; Python's slower reader does the rest."""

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
        rows, ends = self._first_rows(SAMPLE_ROWS + (header_row or 0))
        at = find_header(rows, file.name, header_row)
        if rows[at][1:] and all(name.startswith(" ") for name in rows[at][1:]):
            self._dialect = replace(self._dialect, padded=True)
            rows, ends = self._first_rows(len(rows))
        self.columns = column_names(rows[at])
        self.notation = self._notation(rows[at + 1 :])
        self._start, self._above_header, self._empty_rows = ends[at], at, 0

    @property
    def description(self) -> str:
        delimiter = self._dialect.delimiter
        facts = ["TSV" if delimiter == "\t" else "CSV", self._encoding]
        if delimiter not in ",\t":
            facts.append(DELIMITERS.get(delimiter, repr(delimiter)))
        if (self.notation.decimal or self.notation.usual_decimal) == ",":
            facts.append("decimal commas")
        return ", ".join(facts) + describe_skipped(self._above_header, self._empty_rows)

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
                raise self._malformed(error, max(len(rows), 1)) from None
        return rows, ends

    def _notation(self, rows: list[list[str]]) -> Notation:
        cells = [cell.strip() for row in rows for cell in row if len(cell) < 32]
        marks = decimal_marks(pa.array(cells, STRING))
        if len(marks) == 1:
            return Notation(usual_decimal=marks.pop(), shown=True)
        # Semicolons are what spreadsheets write where the comma is the decimal mark.
        return Notation(usual_decimal=None if self._dialect.delimiter == ";" else ".")

    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        rows = empty_rows = 0
        with reading(self._file.name), self._file.path.open("rb") as stream:
            stream.seek(self._start)
            while (block := self._regular_block(stream)) is not None:
                table = _without_empty_rows(block)
                rows += len(table)
                empty_rows += len(block) - len(table)
                yield from _cut(table, positions)
            with io.TextIOWrapper(stream, "utf-8", newline="") as lines:
                for block in self._irregular_blocks(lines, rows):
                    table = _without_empty_rows(block)
                    empty_rows += len(block) - len(table)
                    yield from _cut(table, positions)
        self._empty_rows = empty_rows

    def _regular_block(self, stream: IO[bytes]) -> pa.Table | None:
        """The next rows; or None, with the stream unmoved, if Arrow might misread them."""
        if self._dialect != Dialect(self._dialect.delimiter):
            return None
        start = stream.tell()
        block = _whole_rows(stream)
        if block and _is_well_quoted(block, self._dialect.delimiter):
            names = [str(at) for at in range(len(self.columns))]
            try:
                return pa.csv.read_csv(
                    pa.BufferReader(block),
                    pa.csv.ReadOptions(
                        column_names=names, block_size=len(block) + 1, use_threads=False
                    ),
                    pa.csv.ParseOptions(
                        delimiter=self._dialect.delimiter,
                        newlines_in_values=True,
                        ignore_empty_lines=False,
                    ),
                    pa.csv.ConvertOptions(
                        column_types=dict.fromkeys(names, STRING),
                        check_utf8=False,
                        null_values=[""],
                        strings_can_be_null=True,
                        quoted_strings_can_be_null=len(names) > 1,
                    ),
                )
            except pa.ArrowInvalid:
                pass
        stream.seek(start)
        return None

    def _irregular_blocks(self, lines: IO[str], rows_before: int) -> Iterator[pa.Table]:
        width, row = len(self.columns), rows_before + 1
        block: list[list[str | None]] = []
        size = 0
        try:
            for cells in self._dialect.rows(lines):
                if len(cells) > width and reach(cells) > width:
                    raise DataError(
                        f"{self._file.name}, row {row:,} ({quoted(cells[0])}, ...) has "
                        f"{len(cells)} cells, but the header has {width}. Put double quotes around "
                        f"a cell that holds {self._dialect.delimiter!r}, or set --delimiter "
                        "or --header-row.",
                        row=row,
                    )
                row += bool(reach(cells))
                size += sum(map(len, cells)) + width
                block.append([*cells[:width], *[None] * (width - len(cells))])
                if size > BATCH_BYTES:
                    yield _as_table(block)
                    block, size = [], 0
        except csv.Error as error:
            raise self._malformed(error, row) from None
        if block:
            yield _as_table(block)

    def _malformed(self, error: csv.Error, row: int) -> DataError:
        if "limit" in str(error):
            problem = f"a cell has over {MAX_CELL_CHARACTERS:,} characters. Close its quotes."
        else:
            problem = (
                "a cell opens with a double quote but doesn't end with one. "
                "Correct it, or set --quotes to none or backslash."
            )
        return DataError(f"{self._file.name}, row {row:,}: {problem}", row=row)


def _whole_rows(stream: IO[bytes]) -> bytes:
    """About a batch of bytes that ends where a row does, or nothing if there is no such place."""
    pieces = [stream.read(BATCH_BYTES) + stream.readline(BATCH_BYTES)]
    quotes, size = pieces[0].count(b'"'), 0
    while quotes % 2 and size < BATCH_BYTES and (line := stream.readline(BATCH_BYTES)):
        pieces.append(line)
        quotes, size = quotes + line.count(b'"'), size + len(line)
    return b"".join(pieces) if pieces[-1].endswith(b"\n") or not stream.read(1) else b""


def _is_well_quoted(block: bytes, delimiter: str) -> bool:
    """After a stray quote, Arrow would silently take the rows that follow for one cell."""
    if b'"' not in block:
        return True
    ends = rf"\x{ord(delimiter):02x}\r\n"
    cell = rf'(?:(?:"[^"]*")+|[^"{ends}][^{ends}]*|)'
    whole = pa.array([block], pa.large_binary())
    return anywhere(pc.match_substring_regex(whole, rf"^{cell}(?:[{ends}]{cell})*$"))


def _as_table(rows: list[list[str | None]]) -> pa.Table:
    columns = [pa.array(cells, STRING) for cells in zip(*rows, strict=True)]
    if len(columns) > 1:
        columns = [blank_out(column, pc.equal(column, "")) for column in columns]
    return pa.table({str(at): column for at, column in enumerate(columns)})


def _without_empty_rows(table: pa.Table) -> pa.Table:
    """In a table of one column, "" is a row with a missing value, and only a blank line is empty."""
    empty = None
    for column in table.columns:
        blank = pc.fill_null(pc.utf8_is_space(column), True)
        empty = blank if empty is None else pc.and_(empty, blank)
        if not anywhere(empty):
            return table
    return table.filter(pc.invert(empty))


def _cut(table: pa.Table, positions: list[int]) -> Iterator[Chunk]:
    for start in range(0, len(table), BATCH_ROWS):
        rows = table.slice(start, BATCH_ROWS)
        yield Chunk([rows.column(at) for at in positions], len(rows))
