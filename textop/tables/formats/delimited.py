"""CSV and TSV files."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, reduce
from itertools import islice, tee

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.tables import margins
from textop.tables.formats.dialect import DELIMITERS, Dialect, Quotes, find_delimiter, malformed
from textop.tables.formats.files import File, encoding_name
from textop.tables.formats.parsing import parse_rows
from textop.tables.margins import EDGE_ROWS, EMPTY, TITLES, TOTALS
from textop.tables.source import Chunk, Source, column_names
from textop.tables.values.cells import anywhere

_SAMPLE_CHARACTERS = 2**15


class DelimitedSource(Source):
    """A file of rows whose cells are separated by one character."""

    def __init__(
        self,
        file: File,
        encoding: str,
        delimiter: str | None,
        quotes: Quotes | None,
        header_row: int | None,
        all_rows: bool,
    ) -> None:
        self._file, self._encoding, self._all_rows = file, encoding, all_rows
        with file.text(encoding) as stream:
            usual = "\t" if file.suffix in (".tsv", ".tab") else ","
            delimiter = delimiter or find_delimiter(stream.read(_SAMPLE_CHARACTERS), usual)
        delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
        self._dialect = Dialect(delimiter, quotes)
        rows, _ = self._first_rows(margins.SAMPLE_ROWS + (header_row or 0))
        at = margins.find_header(rows, file.name, header_row)
        if rows[at][1:] and all(name.startswith(" ") for name in rows[at][1:]):
            self._dialect = replace(self._dialect, padded=True)
        rows, self._header_bytes = self._first_rows(at + 1)
        self.columns = column_names(rows[at])
        self.header_advice = margins.header_advice(at)
        # Semicolons are what spreadsheets write where the comma is the decimal mark.
        self.usual_mark = {";": ",", ",": "."}.get(delimiter)
        kind = "TSV" if delimiter == "\t" else "CSV"
        named = DELIMITERS.get(delimiter, f", {delimiter!r}")
        super().__init__(f"{kind}, {encoding_name(encoding)}{named}")
        self.skipped[TITLES] = at

    def _first_rows(self, count: int) -> tuple[list[list[str]], int]:
        """With their size in UTF-8."""
        with self._file.text(self._encoding) as stream:
            lines, again = tee(stream)
            reader = self._dialect.rows(lines, strict=False)
            try:
                rows = list(islice(reader, count))
            except csv.Error as error:
                raise malformed(error, self._file.name, 1) from None
            return rows, len("".join(islice(again, reader.line_num)).encode())

    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        for block in self._blocks({}) if self._all_rows else self._without_margins():
            yield Chunk([block.column(at) for at in positions], len(block))

    def _without_margins(self) -> Iterator[pa.Table]:
        @cache
        def total(at: int) -> float:
            return sum(np.nansum(margins.numbers_in(block[at])) for block in self._blocks({}))

        inner: dict[str, int] = {}
        blocks = self._blocks(inner)
        if (held := next(blocks, None)) is None:
            return
        leading = margins.leading_rows(_rows(held[:EDGE_ROWS]), total)
        held = held[sum(leading.values()) :]
        for block in blocks:  # the last rows are held back, until it is known that they are last
            yield held[: max(len(held) - EDGE_ROWS, 0)]
            held = pa.concat_tables([held[-EDGE_ROWS:], block])
        trailing = margins.Edge(_rows(held[-EDGE_ROWS:])[::-1], total).totals()
        yield held[: len(held) - trailing]
        self.skipped |= leading | inner | {TOTALS: inner[TOTALS] + leading[TOTALS] + trailing}

    def _blocks(self, skipped: dict[str, int]) -> Iterator[pa.Table]:
        """Without empty rows and subtotals, which are counted in `skipped`."""
        skipped |= {EMPTY: 0, TOTALS: 0}
        with self._file.in_utf8(self._encoding) as stream:
            stream.read(self._header_bytes)
            for block in parse_rows(stream, self._dialect, len(self.columns), self._file.name):
                if self._all_rows or block.num_columns == 1:
                    yield block
                    continue
                filled = _without_empty_rows(block)
                kept = _without_subtotals(filled)
                skipped[EMPTY] += len(block) - len(filled)
                skipped[TOTALS] += len(filled) - len(kept)
                yield kept


def _rows(table: pa.Table) -> list[tuple[str | None, ...]]:
    return list(zip(*table.to_pydict().values(), strict=True))


def _without_empty_rows(table: pa.Table) -> pa.Table:
    empty = True
    for column in table.columns:
        empty = pc.and_(empty, pc.fill_null(pc.utf8_is_space(column), True))
        if not anywhere(empty):
            return table
    return table.filter(pc.invert(empty))


def _without_subtotals(table: pa.Table) -> pa.Table:
    """Only a row of short cells and an empty one can be one, which leaves few to look at."""
    if not any(column.null_count for column in table.columns):
        return table
    sizes = np.array([pc.binary_length(column).fill_null(0) for column in table.columns])
    at = np.flatnonzero((sizes.min(axis=0) == 0) & (sizes.max(axis=0) < 80))
    says = (pc.match_substring(pc.ascii_lower(cells), "total") for cells in table.take(at).columns)
    at = at[np.asarray(reduce(pc.or_kleene, says).fill_null(False), bool) & (at > 0)]
    if not len(at):
        return table
    pairs = zip(at, _rows(table.take(at)), _rows(table.take(at - 1)), strict=True)
    dropped = [place for place, row, above in pairs if margins.is_subtotal(row, above)]
    return table.take(np.delete(np.arange(len(table)), dropped)) if dropped else table
