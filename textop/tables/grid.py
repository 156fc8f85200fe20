"""Where the table is in a grid of cells, as a CSV file or a sheet has them."""

import re
from collections.abc import Sequence
from itertools import islice
from statistics import median_low

from textop.errors import DataError, note

SAMPLE_ROWS = 100
MAX_TITLES = 20

_TOTAL = re.compile(r" *(grand )?(totals?|sum|summe|gesamt|合计):? *", re.IGNORECASE)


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
    if median_low(map(len, used.values())) == 1 or sum(cells > 1 for cells in reaches) < 2:
        return min(used)
    # Only the lower rows are sure to be the table's.
    width = max(median_low(reaches[len(reaches) // 2 :]), 2)
    headers = (at for at, row in islice(used.items(), MAX_TITLES + 1) if not _is_title(row, width))
    return next(headers, min(used))


def _is_title(row: Sequence[object], width: int) -> bool:
    """A title, or a label and its value, stops well short of the table's last column."""
    filled = sum(bool(str(cell).strip()) for cell in row)
    return filled <= 2 and reach(row) + filled <= width


def point_out_units(first_row: Sequence[object], name: str) -> None:
    """A unit in a number column is an error anyway, but a dash for "no unit" reads as missing."""
    if len(first_row) > 1 and all(cell in (None, "", "-", "–", "—") for cell in first_row):
        note(f"The first row of {name} holds only dashes. If it is a row of units, delete it.")


def point_out_total(last_row: Sequence[object], name: str) -> None:
    label = next((cell for cell in last_row if cell not in ("", None)), None)
    if len(last_row) > 1 and isinstance(label, str) and _TOTAL.fullmatch(label):
        note(f'The last row of {name} starts with "{label}". If it is a sum, delete it.')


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


def header_advice(above_header: int) -> str:
    return f" If the header is not row {above_header + 1}, set --header-row."
