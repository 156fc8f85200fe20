"""Numbers as people write them: 1234.5, 1.234,5, $1,234.50, (12), 15%."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.tables.arrays import as_text
from textop.tables.cells import (
    STRING,
    Column,
    Notation,
    anywhere,
    blank_out,
    in_seconds,
    matches,
    refuse,
    without_missing_words,
)

LARGEST = float(np.finfo(np.float32).max)

_SPACERS = " '’\u00a0\u202f\u2009"
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF)"


def _spelling(decimal: str) -> str:
    thousands = ("," if decimal == "." else ".") + _SPACERS
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+"
    in_lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    whole = rf"(?:\d+|{grouped}{in_lakhs})"
    return rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"


def to_numbers(column: Column, notation: Notation) -> Column:
    """float64 with null for NaN, from numbers or their spellings."""
    if column.type == STRING:
        numbers = _parse(column, notation)
    elif pa.types.is_duration(column.type):
        numbers = in_seconds(column)
    elif pa.types.is_temporal(column.type):
        refuse(column.is_valid(), column, "is a time, not a number. Make the field TEMPORAL.")
        return pa.nulls(len(column), pa.float64())
    else:
        numbers = column if column.type == pa.float64() else column.cast(pa.float64(), safe=False)
    if (pc.max(pc.abs(numbers)).as_py() or 0) > LARGEST:
        problem = f"is too large: the limit is {LARGEST:.1e}. Rescale the field, or empty the cell."
        refuse(pc.greater(pc.abs(numbers), LARGEST), column, problem)
    return blank_out(numbers, pc.is_nan(numbers))


def is_number(strings: Column) -> Column:
    """Whether each cell is a number with either decimal mark."""
    return pc.or_(*_readings(_bare(strings)))


def decimal_shown(rows: Iterable[Iterable[object]]) -> str | None:
    """The decimal mark of the numbers that are written as text in `rows`, if they agree on one."""
    cells = [as_text(c, 0) for row in rows for c in row if isinstance(c, str) and len(c) < 32]
    return _only_mark(*_readings(_bare(pc.utf8_trim_whitespace(pa.array(cells, STRING)))))


def _parse(strings: Column, notation: Notation) -> Column:
    if notation.mark == "." or (notation.mark is None and notation.expects_point):
        with suppress(pa.ArrowInvalid):
            return strings.cast(pa.float64())
    cells = without_missing_words(strings)
    bare = _bare(cells)
    point, comma = _readings(bare)
    problem = "is not a number. Correct or empty the cell, or change the field's opType."
    refuse(pc.invert(pc.or_(point, comma)), strings, problem)
    # The mark matters only where a cell has two readings.
    mark = notation.decimal or _only_mark(point, comma) or notation.decimal_seen
    if mark is None:
        doubtful = pc.match_substring_regex(bare, "," if notation.expects_point else "[.,]")
        problem = 'may have a decimal mark or a thousands mark. Set --decimal to "." or ",".'
        refuse(pc.and_(pc.and_(point, comma), doubtful), strings, problem)
    has_comma = comma if mark == "," else pc.invert(point)
    digits = pc.if_else(
        has_comma,
        pc.replace_substring(pc.replace_substring(bare, ".", ""), ",", "."),
        pc.replace_substring(bare, ",", ""),
    )
    numbers = pc.replace_substring_regex(digits, f"[{_SPACERS}]", "").cast(pa.float64())
    return pc.if_else(pc.ends_with(cells, "%"), pc.divide(numbers, 100.0), numbers)


def _readings(bare: Column) -> tuple[Column, Column]:
    """Whether each cell is a number with a decimal point, and with a decimal comma."""
    return matches(bare, _spelling(".")), matches(bare, _spelling(","))


def _only_mark(point: Column, comma: Column) -> str | None:
    has_point, has_comma = anywhere(pc.and_not(point, comma)), anywhere(pc.and_not(comma, point))
    return None if has_point == has_comma else "." if has_point else ","


def _bare(strings: Column) -> Column:
    """Without currency and percent signs, and with a plain minus in front."""
    if not anywhere(pc.match_substring_regex(strings, r"[^\d.,+-]|.-$")):
        return strings
    for pattern, replacement in [
        (r"^[−–]", "-"),
        (rf"^{_CURRENCY}\pZ*-$|^-\pZ*{_CURRENCY}$", "0"),  # Excel's accounting format
        (rf"^({_CURRENCY})\pZ*\((.*)\)$", r"(\1\2)"),
        (r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2"),
        (rf"^([+-]?){_CURRENCY}\pZ*", r"\1"),
        (rf"\pZ*(?:{_CURRENCY}|%)$", ""),
    ]:
        strings = pc.replace_substring_regex(strings, pattern, replacement)
    return strings
