"""One sheet of a workbook."""

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from textop.errors import DataError, suggest
from textop.schema.spelling import comparable, spell
from textop.tables import grid
from textop.tables.cells import Notation
from textop.tables.files import File, reading
from textop.tables.memory import MemorySource
from textop.tables.numbers import decimal_shown
from textop.tables.source import column_names


class ExcelSource(MemorySource):
    """A sheet is read whole; the format caps it at about a million rows."""

    keeps_types = False

    def __init__(self, file: File, *, sheet: str | None, header_row: int | None) -> None:
        with reading(file.name, CalamineError), file.path.open("rb") as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
            chosen = _main_sheet(workbook, file) if sheet is None else _named(workbook, sheet, file)
            rows = chosen.to_python(skip_empty_area=False)
        at = grid.find_header(rows[: grid.SAMPLE_ROWS + (header_row or 0)], file.name, header_row)
        body = [row for row in rows[at + 1 :] if grid.reach(row)]
        used = [column for column in zip(rows[at], *body, strict=True) if grid.reach(column)]
        cells = [[None if cell == "" else cell for cell in column[1:]] for column in used]
        super().__init__(dict(enumerate(cells)))
        self.columns = column_names([spell(column[0]) for column in used])
        self.notation = Notation(decimal_seen=decimal_shown(body[: grid.SAMPLE_ROWS]))
        self.header_advice = grid.header_advice(at)
        skipped = grid.describe_skipped(at, len(rows) - at - 1 - len(body))
        self.description = f'Excel, sheet "{chosen.name}"{skipped}'
        if body:
            grid.point_out_units(body[0], file.name)
            grid.point_out_total(body[-1], file.name)


def _named(workbook: CalamineWorkbook, wanted: str, file: File) -> CalamineSheet:
    for name in workbook.sheet_names:
        if comparable(name) == comparable(wanted):
            return workbook.get_sheet_by_name(name, load_merged_cells=False)
    raise DataError(f'{file.name} has no sheet "{wanted}". {suggest(wanted, workbook.sheet_names)}')


def _main_sheet(workbook: CalamineWorkbook, file: File) -> CalamineSheet:
    """The one visible sheet that dwarfs the others, which are then notes or lists of choices."""
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in shown]
    largest = max((sheet.height * sheet.width for sheet in sheets), default=0)
    if not largest:
        raise DataError(f"{file.name} is empty. A table needs a header row.")
    tables = [sheet for sheet in sheets if 10 * sheet.height * sheet.width > largest]
    if len(tables) > 1:
        names = ", ".join(sheet.name for sheet in tables)
        raise DataError(f"{file.name} has several sheets: {names}. Choose one with --sheet.")
    return tables[0]
