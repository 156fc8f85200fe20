"""Which columns hold dates, and which of those says when a row came about."""

import numpy as np
import pyarrow.compute as pc

from textop.detection.headers import CODE_WORDS, ID_WORDS, name_parts
from textop.errors import DataError
from textop.tables import convert
from textop.tables.values.cells import Column, matches, without_missing_words
from textop.tables.values.times import COMPACT_DATE, is_date

_ROWS_ORDERED = 5_000
_DATE_WORDS = {"date", "datum", "fecha", "datetime", "timestamp", "dt", "when"}
_EVENT_WORDS = {"day", "time", "at", "on", "created", "opened", "reported", "logged", "posted"}
_ATTRIBUTE_WORDS = {
    *("birth", "birthday", "birthdate", "born", "dob", "geburtsdatum", "since", "hired", "hire"),
    *("built", "installed", "manufactured", "expiry", "expires", "expiration", "warranty"),
}
# A spreadsheet's days from 1982 to 2064, or seconds or milliseconds from 2001 to 2033.
_SERIAL_DATE = r"(?:[345]\d{4}|1\d{9}|1\d{12})(?:[.,]\d+)?"


def count_dates(cells: Column, parts: list[str], label: str) -> int:
    """A number is a date if it reads as 20210131, or is a count of days or seconds so named."""
    is_dated = is_date(cells)
    if label not in ID_WORDS | CODE_WORDS:
        is_dated = pc.or_(is_dated, matches(cells, COMPACT_DATE))
        if _DATE_WORDS.intersection(parts) or label in _EVENT_WORDS:
            is_dated = pc.or_(is_dated, matches(cells, _SERIAL_DATE))
    return int(pc.sum(is_dated).as_py())


def choose_clock(columns: dict[str, Column]) -> str | None:
    """Of the columns of dates, the one that best says when a row came about."""

    def merit(name: str) -> tuple[bool, bool]:
        parts = set(name_parts(name))
        return _is_sorted(columns[name]), not parts & _ATTRIBUTE_WORDS

    known = {name: without_missing_words(cells).drop_null() for name, cells in columns.items()}
    # A date that many rows lack, such as that of closing, would hold out only rows that have it.
    usable = [
        name
        for name, own in known.items()
        if len(own) >= 0.8 * len(columns[name]) and len(own.unique()) >= 5
    ]
    best = max(usable, key=merit, default=None)
    return best if best and any(merit(best)) else None


def _is_sorted(dates: Column) -> bool:
    try:
        steps = np.diff(np.asarray(convert(dates[:_ROWS_ORDERED], "time", "").drop_null()))
    except DataError:
        return False
    rises, falls = np.sum(steps > 0), np.sum(steps < 0)
    return bool(max(rises, falls) >= 5 + 10 * min(rises, falls))
