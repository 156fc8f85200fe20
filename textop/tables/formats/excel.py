"""One sheet of a workbook."""

import re
import zipfile
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from textop.errors import DataError, suggest
from textop.schema.spelling import comparable, spell
from textop.tables import margins
from textop.tables.formats.files import File, reading
from textop.tables.formats.memory import MemorySource
from textop.tables.source import column_names

_PADDING_FORMAT, _UNSAVED_FORMULA = (
    rb'formatCode="00',
    rb"(?:</f>|<f[^>]*/>)(?:<v ?/>|<v></v>|</c>)",
)


class ExcelSource(MemorySource):
    """A sheet is read whole; the format caps it at about a million rows."""

    keeps_types = False

    def __init__(
        self, file: File, sheet: str | None, header_row: int | None, all_rows: bool
    ) -> None:
        with reading(file.name, CalamineError), file.path.open("rb") as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
            chosen = _chosen_sheet(workbook, sheet, file)
            rows: list[list[Any]] = chosen.to_python(skip_empty_area=False)
        sample = rows[: margins.SAMPLE_ROWS + (header_row or 0)]
        at = margins.find_header(sample, file.name, header_row)
        _read_formats(file, chosen.name, rows, at)
        for (top, left), (bottom, right) in chosen.merged_cell_ranges or []:
            for row in rows[top : bottom + 1] if at < top < len(rows) else []:
                row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
        used = [column for column in zip(*rows[at:], strict=True) if margins.reach(column)]
        header, *body = zip(*used, strict=True)
        filled = body if all_rows or len(used) == 1 else [r for r in body if margins.reach(r)]
        pairs = zip(filled, [header, *filled], strict=False)
        kept = [
            r for r, above in pairs if all_rows or "" not in r or not margins.is_subtotal(r, above)
        ]
        cells = {n: [None if row[n] == "" else row[n] for row in kept] for n in range(len(used))}
        super().__init__(cells, all_rows, f'Excel, sheet "{chosen.name}"')
        self.columns = column_names([spell(name) for name in header])
        self.header_advice = margins.header_advice(at)
        self.skipped = {margins.TITLES: at, margins.EMPTY: len(body) - len(filled), **self.skipped}
        self.skipped[margins.TOTALS] = self.skipped.get(margins.TOTALS, 0) + len(filled) - len(kept)


def _chosen_sheet(workbook: CalamineWorkbook, wanted: str | None, file: File) -> CalamineSheet:
    """Unless one is named, the visible sheet that dwarfs the others, which are then notes."""
    names = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if wanted is not None:
        names = [name for name in workbook.sheet_names if comparable(name) == comparable(wanted)]
        if not names:
            known = suggest(wanted, workbook.sheet_names)
            raise DataError(f'{file.name} has no sheet "{wanted}". {known}')
    merges = file.suffix in (".xlsx", ".xlsm", ".xls")
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    largest = max((sheet.height * sheet.width for sheet in sheets), default=0)
    if not largest:
        raise DataError(f"{file.name} is empty. A table needs a header row.")
    tables = [sheet for sheet in sheets if 10 * sheet.height * sheet.width > largest]
    if len(tables) > 1:
        listed = ", ".join(sheet.name for sheet in tables)
        raise DataError(f"{file.name} has several sheets: {listed}. Choose one with --sheet.")
    return tables[0]


def _read_formats(file: File, sheet: str, rows: list[list[Any]], header: int) -> None:
    """Only openpyxl sees formats and formulas. It is slow, so it is asked only if there are any."""
    if not zipfile.is_zipfile(file.path):
        return
    with reading(file.name, Exception), zipfile.ZipFile(file.path) as parts:
        names = (
            name for name in parts.namelist() if re.match(r"xl/(styles|worksheets/).*xml$", name)
        )
        if not any(
            re.search(_PADDING_FORMAT + b"|" + _UNSAVED_FORMULA, parts.read(n)) for n in names
        ):
            return
        from openpyxl import load_workbook

        with file.path.open("rb") as stream:
            written, saved = (
                load_workbook(stream, True, data_only=v)[sheet] for v in (False, True)
            )
            for cells in zip(
                written.iter_rows(header + 2), saved.iter_rows(header + 2), strict=True
            ):
                for cell, value in zip(*cells, strict=True):
                    if cell.data_type == "f" and value.value is None and value.data_type == "n":
                        raise DataError(
                            f"{file.name}, cell {cell.coordinate}: the formula has no saved value. "
                            "Open the workbook in a spreadsheet program, and save it."
                        )
                    if type(value.value) is int and re.fullmatch("00+", cell.number_format):
                        padded = str(value.value).zfill(len(cell.number_format))
                        rows[cell.row - 1][cell.column - 1] = padded
