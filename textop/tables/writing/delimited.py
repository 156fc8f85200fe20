"""CSV and TSV in which no text can run as a formula."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from textop.common.outputs import cant_write, printable
from textop.tables.values.cells import STRING, Column, anywhere, blank_out, matches
from textop.tables.writing.plain import as_strings


def print_csv(batches: Iterable[pa.Table]) -> None:
    for block in _delimited(batches, ","):
        # A pipe often ends at a terminal too.
        text = printable(block)
        try:
            if sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
                sys.stdout.write(text)
            else:  # UTF-8 and unchanged line ends, whatever the locale.
                sys.stdout.flush()
                sys.stdout.buffer.write(text.encode())
            sys.stdout.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise cant_write("to standard output", error) from None


def write_delimited(batches: Iterable[pa.Table], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(_delimited(batches, "\t" if path.suffix.lower() == ".tsv" else ","))


def _delimited(batches: Iterable[pa.Table], delimiter: str) -> Iterator[str]:
    """Arrow's own writer puts quotes around every string, or none."""
    for at, batch in enumerate(batches):
        if at == 0:
            header = _as_cells(pa.array(batch.column_names, STRING), delimiter)
            yield delimiter.join(header.to_pylist()) + "\n"
        if not batch.num_rows or not batch.num_columns:
            continue
        cells = [_as_cells(column, delimiter) for column in batch.columns]
        lines = pc.binary_join_element_wise(
            *cells, pa.scalar(delimiter, STRING), null_handling="replace"
        )
        # A blank line would not count as a row.
        yield "".join([(line or '""') + "\n" for line in lines.to_pylist()])


def _as_cells(column: Column, delimiter: str) -> Column:
    if pa.types.is_floating(column.type):
        return blank_out(column, pc.is_nan(column)).cast(STRING)
    if pa.types.is_integer(column.type):
        return column.cast(STRING)
    cells = as_strings(column)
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
