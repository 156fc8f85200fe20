"""Workbooks in which text is only ever text."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from textop.errors import TextopError
from textop.tables.writing.plain import plain_rows

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL = 1_048_575, 16_384, 32_767


def write_excel(batches: Iterable[pa.Table], path: Path) -> None:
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
                    if _write_excel_cell(sheet, row, column, cell):
                        raise TextopError(
                            f"Row {row:,} doesn't fit Excel's {EXCEL_ROWS:,} rows, "
                            f"{EXCEL_COLUMNS:,} columns and {EXCEL_CELL:,} characters a cell. "
                            "Write .csv or .parquet instead."
                        )
    except FileCreateError as error:
        raise error.args[0] from None


def _write_excel_cell(sheet: Any, row: int, column: int, cell: object) -> Any:
    """Nonzero if the cell doesn't fit. Given a string, `write` would look for a formula in it."""
    if not isinstance(cell, str):
        return sheet.write(row, column, cell)
    if cell.startswith("<r>") and cell.endswith("</r>"):
        # Whole, this would go into the file as XML.
        return sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
    return sheet.write_string(row, column, cell)


def _excel_rows(batches: Iterable[pa.Table]) -> Iterator[Iterable[object]]:
    for at, batch in enumerate(batches):
        if at == 0:
            yield batch.column_names
        for row in plain_rows(batch):
            # Excel keeps 15 digits of a number, which would spoil a long identifier.
            yield [str(c) if isinstance(c, int) and abs(c) >= 10**15 else c for c in row]
