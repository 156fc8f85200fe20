"""The rows of a delimited file, as tables of strings of about a batch each."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from textop.common.outputs import printable
from textop.common.threads import from_threads
from textop.errors import DataError, note
from textop.tables.formats.dialect import Dialect, malformed
from textop.tables.margins import reach
from textop.tables.source import BATCH_BYTES
from textop.tables.values.cells import STRING, blank_out, quoted

_LF, _QUOTE = b'\n"'


def parse_rows(stream: IO[bytes], dialect: Dialect, width: int, name: str) -> Iterator[pa.Table]:
    """Arrow reads up to the first batch that it might misread, and Python from there on."""
    row = 1
    parsed = from_threads(lambda raw: (raw, _parse(raw, dialect, width)), _whole_rows(stream))
    for raw, table in parsed:
        rest = chain([raw], (later for later, _ in parsed))
        lines = (line for part in rest for line in io.StringIO(str(part, "utf-8"), newline=""))
        for batch in [table] if table else _parse_carefully(lines, dialect, width, name, row):
            has_breaks = not table or np.count_nonzero(np.asarray(raw) == _LF) > len(table)
            if dialect.quotes is None and has_breaks:
                _refuse_swallowed_rows(batch, dialect.delimiter, name, row)
            row += len(batch)
            yield batch


def _whole_rows(stream: IO[bytes]) -> Iterator[memoryview]:
    """Runs of lines that end outside quotes if they can. Blank lines at the end are no rows."""
    held = stream.read(BATCH_BYTES)
    while ahead := stream.read(max(BATCH_BYTES, len(held) // 2)):
        mark, filled = b"\n" if b"\n" in held else b"\r", len(held[-1000:].rstrip(b"\r\n"))
        end = held.rfind(mark, 0, max(len(held) - 1000, 0) + filled) + 1
        data = np.frombuffer(held, np.uint8, end)
        if np.count_nonzero(is_quote := data == _QUOTE) % 2:
            outside = np.flatnonzero((data == mark[0]) & ~np.logical_xor.accumulate(is_quote))
            end = outside[-1] + 1 if len(outside) else end
        if end:
            yield memoryview(held)[:end]
        held = held[end:] + ahead
    if held := held.rstrip(b"\r\n"):
        yield memoryview(held)


def _parse(batch: memoryview, dialect: Dialect, width: int) -> pa.Table | None:
    names, delimiter = [str(at) for at in range(width)], dialect.delimiter
    if dialect.is_odd or not _is_well_quoted(batch, delimiter):
        return None
    with suppress(pa.ArrowInvalid):
        return pa.csv.read_csv(
            pa.BufferReader(batch),
            pa.csv.ReadOptions(column_names=names, block_size=len(batch) + 1, use_threads=False),
            pa.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
            ),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(names, STRING),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    return None


def _is_well_quoted(batch: memoryview, delimiter: str) -> bool:
    """After a stray quote, Arrow would silently take the rows that follow for one cell."""
    data = np.asarray(batch)
    quotes = np.flatnonzero(data == _QUOTE)
    outside = data.take(np.append(quotes[::2] - 1, quotes[1::2] + 1), mode="clip")
    return not len(quotes) % 2 and bool(np.isin(outside, list(f'"\r\n{delimiter}'.encode())).all())


def _parse_carefully(
    lines: Iterable[str], dialect: Dialect, width: int, name: str, row: int
) -> Iterator[pa.Table]:
    """Slower than Arrow, but able to say what is wrong. The first row is number `row`."""
    batch: list[list[str | None]] = []
    size, has_short_rows = 0, False
    try:
        for cells in dialect.rows(lines):
            if (filled := reach(cells)) > width:
                raise DataError(
                    f"{_misfit(name, row, cells, width)} Put double quotes around a cell that "
                    f"holds {dialect.delimiter!r}, or set --delimiter or --header-row.",
                    row=row,
                )
            if filled and len(cells) < width and not has_short_rows:
                has_short_rows = True
                note(f"{_misfit(name, row, cells, width)} The rest are read as missing.")
            row += filled > 0 or width == 1
            batch.append([*cells[:width], *[None] * (width - len(cells))])
            if (size := size + sum(map(len, cells)) + 8 * width) > BATCH_BYTES:
                yield _as_table(batch)
                batch, size = [], 0
    except csv.Error as error:
        raise malformed(error, name, row) from None
    if batch:
        yield _as_table(batch)


def _refuse_swallowed_rows(table: pa.Table, delimiter: str, name: str, row: int) -> None:
    """Two stray quotes make one valid cell of the rows between them, whose shape shows."""

    def shape(cell: str | None) -> str:
        return re.sub(r"\d[\d.,]*", "0", cell or "")

    for at, column in enumerate(table.columns if table.num_columns > 1 else []):
        _, offsets, data = column.combine_chunks().buffers()
        breaks = np.flatnonzero(np.frombuffer(data or b"", np.uint8) == _LF)
        rows = np.searchsorted(np.frombuffer(offsets, np.int64, len(column) + 1), breaks, "right")
        rows, counts = np.unique(rows[rows <= len(column)] - 1, return_counts=True)
        marks = np.asarray(pc.count_substring(column.take(rows), delimiter))
        for index in rows[marks == counts * (table.num_columns - 1)][:100].tolist():
            record = delimiter.join(own[index].as_py() or "" for own in table.columns)
            lines = [line.split(delimiter) for line in re.split(r"\r?\n", record)]
            # Prose has a space after its commas.
            if any(len(cells) != table.num_columns for cells in lines) or f"{delimiter} " in record:
                continue
            near = table[max(index - 200, 0) : index + 200].to_pydict().values()
            pairs = zip(zip(*lines, strict=True), near, strict=True)
            alike = [{*map(shape, cells)} <= {*map(shape, known)} - {""} for cells, known in pairs]
            if 2 * (sum(alike) - alike[at]) >= len(alike) - 1:
                raise DataError(
                    f"{name}, row {row + index:,}: a quote opens a cell that takes in the next "
                    f"{len(lines) - 1:,} of the lines, which look like rows. Set --quotes to none "
                    "if they are rows, or to double if they are one cell.",
                    row=row + index,
                )


def _as_table(rows: list[list[str | None]]) -> pa.Table:
    columns = [pa.array(cells, STRING) for cells in zip(*rows, strict=True)]
    return pa.table({str(at): blank_out(c, pc.equal(c, "")) for at, c in enumerate(columns)})


def _misfit(name: str, row: int, cells: list[str], width: int) -> str:
    start = printable(quoted(cells[0]))
    return f"{name}, row {row:,} ({start}, ...) has {len(cells)} cells for {width} columns."
