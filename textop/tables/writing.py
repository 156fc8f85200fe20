"""Tables out, a batch at a time."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from textop.errors import TextopError
from textop.outputs import printable, replacing
from textop.tables.cells import STRING, Column, anywhere, blank_out, matches
from textop.tables.conversion import convert

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL = 1_048_575, 16_384, 32_767


def write_table(batches: Iterable[pa.Table], path: str | os.PathLike[str] | None) -> None:
    """Write the format that the suffix names, whole or not at all; with no path, print CSV."""
    if path is None:
        _print_csv(batches)
        return
    write = _WRITERS.get(Path(path).suffix.lower())
    if write is None:
        raise TextopError(f"Can't tell what to write to {path}. End it in {', '.join(_WRITERS)}.")
    with replacing(path) as draft:
        write(batches, draft)


def _print_csv(batches: Iterable[pa.Table]) -> None:
    sys.stdout.flush()
    for block in _delimited(batches, ","):
        if sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
            sys.stdout.write(printable(block.decode()))
        else:
            sys.stdout.buffer.write(block)
        sys.stdout.flush()


def _write_delimited(batches: Iterable[pa.Table], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(_delimited(batches, "\t" if path.suffix.lower() == ".tsv" else ","))


def _delimited(batches: Iterable[pa.Table], delimiter: str) -> Iterator[bytes]:
    """Arrow's own writer puts quotes around every string, or none."""
    for at, batch in enumerate(batches):
        if at == 0:
            header = _as_cells(pa.array(batch.column_names, STRING), delimiter)
            yield (delimiter.join(header.to_pylist()) + "\n").encode()
        if not batch.num_rows or not batch.num_columns:
            continue
        cells = [_as_cells(column, delimiter) for column in batch.columns]
        lines = pc.binary_join_element_wise(
            *cells, pa.scalar(delimiter, STRING), null_handling="replace"
        )
        # A blank line would not count as a row.
        yield "".join([(line or '""') + "\n" for line in lines.to_pylist()]).encode()


def _as_cells(column: Column, delimiter: str) -> Column:
    if pa.types.is_floating(column.type):
        return blank_out(column, pc.is_nan(column)).cast(STRING)
    if pa.types.is_integer(column.type):
        return column.cast(STRING)
    cells = _as_text(column)
    is_formula = pc.and_not(
        pc.match_substring_regex(cells, r"^[\s\pZ]*[=+\-@＝＋－＠]|^[\t\r]"),
        matches(cells, r"[+-](?:\d[\d.,]*|\.\d+)(?:[eE][+-]?\d+)?"),
    )
    if anywhere(is_formula):
        cells = pc.if_else(is_formula, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)
    # A spreadsheet may split at a semicolon or tab too, and find a formula after it.
    needs_quotes = pc.match_substring_regex(cells, f'[{delimiter}";\t\r\n]')
    if not anywhere(needs_quotes):
        return cells
    quote, nothing = pa.scalar('"', STRING), pa.scalar("", STRING)
    doubled = pc.replace_substring(cells, '"', '""')
    return pc.if_else(
        needs_quotes, pc.binary_join_element_wise(quote, doubled, quote, nothing), cells
    )


def _as_text(column: Column) -> Column:
    if pa.types.is_nested(column.type):
        return pa.array([None if v is None else _json(v) for v in column.to_pylist()], STRING)
    return convert(column, "text", "")


def _write_parquet(batches: Iterable[pa.Table], path: Path) -> None:
    import pyarrow.parquet as pq

    rest = iter(batches)
    first = next(rest, pa.table({}))
    with pq.ParquetWriter(path, first.schema) as writer:
        for batch in chain([first], rest):
            try:
                alike = batch if batch.schema == first.schema else batch.cast(first.schema)
            except pa.ArrowException as error:
                raise TextopError(
                    f"A column changes its type midway ({error}). Write CSV instead."
                ) from None
            writer.write_table(alike)


def _write_json_lines(batches: Iterable[pa.Table], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for batch in batches:
            for row in _plain_rows(batch):
                file.write(_json(dict(zip(batch.column_names, row, strict=True))) + "\n")


def _write_excel(batches: Iterable[pa.Table], path: Path) -> None:
    from tempfile import TemporaryDirectory

    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    try:
        with (
            TemporaryDirectory() as scratch,
            Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book,
        ):
            sheet = book.add_worksheet()
            for row, cells in enumerate(_excel_rows(batches)):
                for column, cell in enumerate(cells):
                    # Given a string, `write` would look for a formula or a link in it.
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    if write(row, column, cell):
                        raise TextopError(
                            f"Row {row:,} doesn't fit Excel's {EXCEL_ROWS:,} rows, "
                            f"{EXCEL_COLUMNS:,} columns and {EXCEL_CELL:,} characters a cell. "
                            "Write .csv or .parquet instead."
                        )
    except FileCreateError as error:
        raise error.args[0] from None


def _excel_rows(batches: Iterable[pa.Table]) -> Iterator[Iterable[object]]:
    for at, batch in enumerate(batches):
        if at == 0:
            yield batch.column_names
        for row in _plain_rows(batch):
            # Excel keeps 15 digits of a number, which would spoil a long identifier.
            yield [str(c) if isinstance(c, int) and abs(c) >= 10**15 else c for c in row]


def _plain_rows(batch: pa.Table) -> Iterator[tuple[object, ...]]:
    """Rows of finite numbers, booleans, strings and None."""

    def plain(column: Column) -> Column:
        if pa.types.is_floating(column.type):
            # By way of its shortest spelling, a float32 0.1 doesn't become 0.10000000149.
            numbers = column.cast(STRING).cast(pa.float64())
            return blank_out(numbers, pc.invert(pc.is_finite(numbers)))
        is_plain = pa.types.is_integer(column.type) or column.type == pa.bool_()
        return column if is_plain else _as_text(column)

    return zip(*(plain(column).to_pylist() for column in batch.columns), strict=True)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


_WRITERS: dict[str, Callable[[Iterable[pa.Table], Path], None]] = {
    ".csv": _write_delimited,
    ".tsv": _write_delimited,
    ".parquet": _write_parquet,
    ".jsonl": _write_json_lines,
    ".xlsx": _write_excel,
}
