"""Where the table is in a grid of cells, as a CSV file or a sheet has them."""

from collections.abc import Sequence
from statistics import median_low

from textop.errors import DataError

SAMPLE_ROWS = 100


def find_header(rows: Sequence[Sequence[object]], name: str, header_row: int | None) -> int:
    """The index of the header among the first rows: the first that is not blank or a title."""
    if header_row is not None:
        if not 1 <= header_row <= len(rows) or not reach(rows[header_row - 1]):
            raise DataError(f"{name} has no header in row {header_row}. Correct --header-row.")
        return header_row - 1
    used = {at: row for at, row in enumerate(rows) if reach(row)}
    if not used:
        raise DataError(f"{name} is empty. A table needs a header row.")
    reaches = [reach(row) for row in used.values()]
    has_columns = median_low(map(len, used.values())) > 1 and max(reaches) > 1
    # Only the lower rows are sure to be the table's.
    width = max(median_low(reaches[len(reaches) // 2 :]), 2 if has_columns else 1)
    # A title, or a label and its value, stops short of the table's last column.
    return next(at for at, row in used.items() if reach(row) >= width or _filled(row) > 2)


def reach(row: Sequence[object]) -> int:
    """The number of cells up to the last one that holds something."""
    for at in range(len(row), 0, -1):
        if str(row[at - 1]).strip():
            return at
    return 0


def describe_skipped(above_header: int, empty: int) -> str:
    counts = {"{} above the header": above_header, "empty {}": empty}
    return "".join(
        f"; {count:,} {kind.format('row' if count == 1 else 'rows')} skipped"
        for kind, count in counts.items()
        if count
    )


def _filled(row: Sequence[object]) -> int:
    return sum(bool(str(cell).strip()) for cell in row)
