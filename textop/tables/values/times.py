"""Dates and times as numbers that put rows in order. pandas parses them."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from textop.tables.values.cells import (
    STRING,
    Column,
    Notation,
    Undecided,
    anywhere,
    first,
    in_seconds,
    matches,
    refuse,
    without_missing_words,
)
from textop.tables.values.numbers import Spelt, shown_by_numbers, to_numbers

_YEAR_LAST = (
    r"^(?P<a>\d\d?)(?P<mark>[/.-]) ?(?P<b>\d\d?)[/.-] ?(?P<rest>\d\d(?:\d\d)?(?:[ T,].*)?)$"
)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = (
    rf"\d{{4}}[/.-]\d\d?[/.-]\d\d?(?:[ T].{{1,60}})?|\d{{4}}-(?:0\d|1[012])|{_YEAR_LAST}"
    rf"|(?i:(?:[a-z]{{3,9}},? )?(?:\d\d?(?:st|nd|rd|th|\.)?[ /-]?)?{_MONTH}\.?[ /-]*"
    r"(?:\d\d?(?:st|nd|rd|th)?)?,? ?\d\d(?:\d\d)?(?:(?:,? (?:at )?\d\d?)?:\d\d.{0,60})?)"
)
# pandas refuses most names of zones, and reads GMT+1 as an hour behind.
_ZONE_NAME = (
    r" ?\([A-Za-z ]+\)$|\[?\b[A-Z][a-z]+/[\w/]+\]?| \(?(?:[A-Z]{1,4}T|UTC|MSK|MES?Z)(\)|\b)"
)
_OFFSET = r"(:\d\d(?:\.\d+)?(?: ?[APap][Mm])?) ?(?:Z\b|(?:GMT|UTC)? ?[+-]\d\d?(?::?\d\d)?)"
COMPACT_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[012])(?:0[1-9]|[12]\d|3[01])(?:\d{4}|\d{6})?(?:\.0)?"
_DAY, _SPREADSHEET_1970 = 86_400.0, 25_569.0


def is_date(strings: Column) -> Column:
    """Whether each cell has the shape of a date. Left to itself, pandas would read "now"."""
    return matches(strings, _DATE)


def shown_by_times(strings: Column, known: Notation) -> tuple[Column, Notation]:
    """The cells, and `known` with what they add to it."""
    if not anywhere(is_date(cells := without_missing_words(pc.unique(strings)))):
        return shown_by_numbers(strings, known)
    a, b = (pc.greater(part, 12) for part in _day_and_month(cells)[:2])
    order = {None: {}, True: {"dateOrder": "dmy"}, False: {"dateOrder": "mdy"}}
    return strings, order[first(a, pc.xor(a, b))] | known


def to_times(column: Column, notation: Notation) -> Column:
    """Seconds since 1970 for dates, in UTC unless they give an offset. A number is itself."""
    if column.type == STRING:
        return _parse(column, notation)
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("ms"))
    elif pa.types.is_time32(column.type):
        column = column.cast(pa.time64("us"))
    if pa.types.is_temporal(column.type):
        return in_seconds(column)
    return to_numbers(column, notation)


def to_dates(column: Column, notation: Notation) -> Column:
    """The time on the clock, as it is written, in seconds since 1970.

    A number is 20210131, a spreadsheet's count of days, or a count of seconds or milliseconds.
    """
    if getattr(column.type, "tz", None):
        column = pc.local_timestamp(column)
    if column.type == STRING and anywhere(is_date(without_missing_words(column))):
        return _parse(pc.replace_substring_regex(column, _OFFSET, r"\1"), notation)
    numbers = to_times(column, notation)
    if pa.types.is_temporal(column.type):
        return numbers
    digits = numbers.cast(pa.int64(), safe=False).cast(STRING)
    padded = pc.utf8_rpad(pc.if_else(matches(digits, COMPACT_DATE), digits, None), 14, "0")
    compact = in_seconds(pc.strptime(padded, "%Y%m%d%H%M%S", "s", error_is_null=True))
    days = pc.round(pc.multiply(pc.subtract(numbers, _SPREADSHEET_1970), _DAY))
    seconds = pc.if_else(pc.greater(pc.abs(numbers), 1e11), pc.divide(numbers, 1e3), numbers)
    is_days = pc.and_(pc.greater(numbers, 0), pc.less(numbers, 100_000))
    return pc.coalesce(compact, pc.if_else(is_days, days, seconds))


def _parse(strings: Column, notation: Notation) -> Column:
    cells = without_missing_words(strings)
    with suppress(pa.ArrowInvalid):
        return in_seconds(cells.cast(pa.timestamp("us")))
    if not anywhere(is_date(cells)) and anywhere(Spelt.of(cells).is_number):
        return to_numbers(cells, notation)

    import pandas as pd

    dates = _month_first(pc.if_else(is_date(cells), cells, None), notation)
    dates = pc.replace_substring_regex(dates, _ZONE_NAME, " ")
    dates = pc.replace_substring_regex(dates, rf"(?i)^({_MONTH})\.?[/-](\d\d)$", r"1 \1 \2")
    parsed = pd.to_datetime(dates.to_pandas(), format="mixed", utc=True, errors="coerce")
    times = in_seconds(pa.array(parsed.where(parsed.dt.year > 1)))  # 1 if it has no year
    problem = "is not a date. Write it like 2024-01-31 or 2024-01-31 14:30, or empty the cell."
    refuse(pc.and_(cells.is_valid(), times.is_null()), strings, problem)
    return times


def _month_first(cells: Column, notation: Notation) -> Column:
    """With one order of day and month for the column, where pandas would choose cell by cell."""
    a, b, mark = _day_and_month(cells)
    if not (order := notation.get("dateOrder")):
        # Where dates are written with points and nothing says otherwise, the day comes first.
        is_usual = pc.and_(pc.equal(mark, "."), "usual" in notation)
        problem = "may have the day or the month first. Set --date-order to dmy or mdy."
        refuse(pc.and_not(pc.not_equal(a, b), is_usual), cells, problem, Undecided)
    month, swapped = (a, r"\1/\3/\4") if order == "mdy" else (b, r"\3/\1/\4")
    refuse(
        pc.greater(month, 12), cells, f"is not a date in the field's order, {order}. Correct it."
    )
    return pc.replace_substring_regex(cells, _YEAR_LAST, swapped)


def _day_and_month(cells: Column) -> tuple[Column, Column, Column]:
    """The first two numbers of dates such as 31/01/2024, and the mark between them."""
    a, mark, b = (pc.struct_field(pc.extract_regex(cells, _YEAR_LAST), at) for at in range(3))
    return a.cast(pa.int8()), b.cast(pa.int8()), mark
