"""Dates and times as numbers that put rows in order."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from textop.tables.cells import (
    STRING,
    Column,
    Notation,
    anywhere,
    blank_out,
    in_seconds,
    map_distinct,
    matches,
    refuse,
    without_missing_words,
)
from textop.tables.numbers import is_number, to_numbers

_YEAR_LAST = (
    r"^(?P<a>\d\d?)(?P<mark>[/.-]) ?(?P<b>\d\d?)[/.-] ?(?P<year>\d{4}|\d\d)(?P<rest>[ T,].*|)$"
)
_YEAR_FIRST = r"\d{4}[/.-]\d\d?[/.-]\d\d?(?:[ T].{1,30})?|\d{4}-(?:0\d|1[012])"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_CLOCK = r"\d\d?:\d\d[\d:.]*(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[+-][\d:]+))?"
_IN_WORDS = (
    rf"(?i:(?:[a-z]{{3,9}},? )?(?:\d\d?(?:st|nd|rd|th|\.)?[ /-]?)?{_MONTH}\.?[ /-]?"
    rf"(?:\d\d?(?:st|nd|rd|th)?)?,? ?\d{{2,4}}(?:,? (?:at )?{_CLOCK})?)"
)
_MONTH_AND_YEAR = rf"(?i)^({_MONTH})\.?[/-](\d\d)$"  # Excel's Jan-21; its day would come first


def to_times(column: Column, notation: Notation) -> Column:
    """Seconds since 1970 for dates, in UTC unless they name a zone. A number stands for itself."""
    if column.type == STRING:
        return _parse(column, notation)
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("ms"))
    elif pa.types.is_time32(column.type):
        column = column.cast(pa.time64("us"))
    if pa.types.is_temporal(column.type):
        return in_seconds(column)
    return to_numbers(column, notation)


def is_date(strings: Column) -> Column:
    """Whether each cell has the shape of a date."""
    return matches(strings, f"{_YEAR_FIRST}|{_YEAR_LAST}|{_IN_WORDS}")


def _parse(strings: Column, notation: Notation) -> Column:
    cells = without_missing_words(strings)
    with suppress(pa.ArrowInvalid):
        return to_times(cells.cast(pa.timestamp("us")), notation)
    if anywhere(is_number(cells)) and not anywhere(is_date(cells)):
        return to_numbers(cells, notation)

    import pandas as pd

    # Left to itself, pandas would read "now" as a time, and choose day or month cell by cell.
    dates = _year_first(blank_out(cells, pc.invert(is_date(cells))), notation)
    dates = pc.replace_substring_regex(dates, _MONTH_AND_YEAR, r"1 \1 \2")
    parsed = pd.to_datetime(dates.to_pandas(), format="mixed", utc=True, errors="coerce")
    times = to_times(pa.array(parsed.where(parsed.dt.year > 1)), notation)  # 1 if it has no year
    problem = "is not a date. Write it like 2024-01-31 or 2024-01-31 14:30, or empty the cell."
    refuse(pc.and_(cells.is_valid(), times.is_null()), strings, problem)
    return times


def _year_first(cells: Column, notation: Notation) -> Column:
    """31/01/2024 as 2024-01-31, with one order of day and month for the whole column."""
    parts = pc.extract_regex(cells, _YEAR_LAST)
    if parts.null_count == len(parts):
        return cells
    a, mark, b, year, rest = (pc.struct_field(parts, at) for at in range(5))
    order = notation.date_order or _date_order(cells, a.cast(pa.int8()), b.cast(pa.int8()), mark)
    month, day = (b, a) if order == "dmy" else (a, b)
    year = map_distinct(year, _with_century, STRING)
    month, day = pc.utf8_lpad(month, 2, "0"), pc.utf8_lpad(day, 2, "0")
    date = pc.binary_join_element_wise(year, month, day, pa.scalar("-", STRING))
    return pc.coalesce(pc.binary_join_element_wise(date, rest, pa.scalar("", STRING)), cells)


def _date_order(cells: Column, first: Column, second: Column, mark: Column) -> str:
    if anywhere(pc.greater(first, 12)):
        return "dmy"
    if anywhere(pc.greater(second, 12)):
        return "mdy"
    # Where dates are written with points, the day comes first.
    doubtful = pc.and_(pc.not_equal(first, second), pc.not_equal(mark, "."))
    problem = "may have the day or the month first. Set --date-order to dmy or mdy."
    refuse(doubtful, cells, problem)
    return "dmy"


def _with_century(year: str) -> str:
    return year if len(year) == 4 else ("19" if year >= "69" else "20") + year
