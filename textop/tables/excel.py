"""One sheet of a workbook."""

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from textop.errors import DataError, suggest
from textop.schema.spelling import comparable, spell
from textop.tables.files import File, reading
from textop.tables.grid import SAMPLE_ROWS, describe_skipped, find_header, reach
from textop.tables.memory import MemorySource
from textop.tables.source import column_names

Rows = list[list[object]]


class ExcelSource(MemorySource):
    """A sheet is read whole; the format caps it at about a million rows."""

    keeps_types = False

    def __init__(self, file: File, *, sheet: str | None, header_row: int | None) -> None:
        with reading(file.name, CalamineError), file.path.open("rb") as stream:
            name, rows = _choose_sheet(CalamineWorkbook.from_filelike(stream), sheet, file.name)
        at = find_header(rows[: SAMPLE_ROWS + (header_row or 0)], file.name, header_row)
        body = [row for row in rows[at + 1 :] if reach(row)]
        columns = {
            position: [None if row[position] == "" else row[position] for row in body]
            for position in range(len(rows[at]))
        }
        used = [
            p for p, cells in columns.items() if rows[at][p] != "" or cells.count(None) < len(body)
        ]
        super().__init__({position: columns[position] for position in used})
        self.columns = column_names([spell(rows[at][position]) for position in used])
        skipped = describe_skipped(at, len(rows) - at - 1 - len(body))
        self.description = f'Excel, sheet "{name}"{skipped}'


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None, name: str) -> tuple[str, Rows]:
    def rows_of(sheet: str) -> Rows:
        return list(map(list, workbook.get_sheet_by_name(sheet).to_python(skip_empty_area=False)))

    if wanted is not None:
        for sheet in workbook.sheet_names:
            if comparable(sheet) == comparable(wanted):
                return sheet, rows_of(sheet)
        raise DataError(f'{name} has no sheet "{wanted}". {suggest(wanted, workbook.sheet_names)}')
    visible = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    filled = [sheet for sheet in visible if workbook.get_sheet_by_name(sheet).start is not None]
    if len(filled) > 1:
        raise DataError(f"{name} has several sheets: {', '.join(filled)}. Choose one with --sheet.")
    return (filled[0], rows_of(filled[0])) if filled else ("", [])
