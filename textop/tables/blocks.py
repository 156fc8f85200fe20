"""The rows of a delimited file, as tables of strings of about a batch each."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from textop.errors import DataError, note
from textop.outputs import printable
from textop.tables.cells import STRING, anywhere, blank_out, quoted
from textop.tables.dialect import Dialect, malformed
from textop.tables.grid import reach
from textop.tables.source import BATCH_BYTES


def fast_blocks(stream: IO[bytes], dialect: Dialect, width: int) -> Iterator[pa.Table]:
    """Rows read by Arrow. It leaves the stream before the first block that it might misread."""
    if dialect != Dialect(dialect.delimiter):
        return
    while True:
        start = stream.tell()
        table = _parse(_whole_rows(stream), dialect.delimiter, width)
        if table is None:
            stream.seek(start)
            return
        yield table


def careful_blocks(
    stream: IO[bytes], dialect: Dialect, width: int, name: str, row: int
) -> Iterator[pa.Table]:
    """Rows read by Python, which is slower but can say what is wrong. The first is number `row`."""
    block: list[list[str | None]] = []
    size, has_short_rows = 0, False
    with io.TextIOWrapper(stream, "utf-8", newline="") as lines:
        try:
            for cells in dialect.rows(lines):
                filled = reach(cells)
                if filled > width:
                    raise DataError(
                        f"{_misfit(name, row, cells, width)} Put double quotes around a cell that "
                        f"holds {dialect.delimiter!r}, or set --delimiter or --header-row.",
                        row=row,
                    )
                if filled and len(cells) < width and not has_short_rows:
                    has_short_rows = True
                    note(f"{_misfit(name, row, cells, width)} The rest are read as missing.")
                row += filled > 0
                size += sum(map(len, cells)) + 8 * width
                block.append([*cells[:width], *[None] * (width - len(cells))])
                if size > BATCH_BYTES:
                    yield _as_table(block)
                    block, size = [], 0
        except csv.Error as error:
            raise malformed(error, name, row) from None
    if block:
        yield _as_table(block)


def _whole_rows(stream: IO[bytes]) -> bytes:
    """About a batch of bytes that ends where a row does, or nothing if there is no such place."""
    pieces = [stream.read(BATCH_BYTES) + stream.readline(BATCH_BYTES)]
    quotes, size = pieces[0].count(b'"'), 0
    while quotes % 2 and size < BATCH_BYTES and (line := stream.readline(BATCH_BYTES)):
        pieces.append(line)
        quotes, size = quotes + line.count(b'"'), size + len(line)
    return b"".join(pieces) if pieces[-1].endswith(b"\n") or not stream.read(1) else b""


def _parse(block: bytes, delimiter: str, width: int) -> pa.Table | None:
    if not block or not _is_well_quoted(block, delimiter):
        return None
    names = [str(at) for at in range(width)]
    with suppress(pa.ArrowInvalid):
        return pa.csv.read_csv(
            pa.BufferReader(block),
            pa.csv.ReadOptions(column_names=names, block_size=len(block) + 1, use_threads=False),
            pa.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
            ),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(names, STRING),
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
                # In a table of one column, "" is what tells a row from a blank line.
                quoted_strings_can_be_null=width > 1,
            ),
        )
    return None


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


def _misfit(name: str, row: int, cells: list[str], width: int) -> str:
    start = printable(quoted(cells[0]))
    return f"{name}, row {row:,} ({start}, ...) has {len(cells)} cells for {width} columns."
