"""Numbers as people write them: 1234.5, 1.234,5, $1,234.50, (12), 15%."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.tables.cells import (
    STRING,
    Ambiguous,
    Column,
    Notation,
    anywhere,
    blank_out,
    matches,
    refuse,
    without_missing_words,
)

LARGEST = float(np.finfo(np.float32).max)

_SPACERS = " '’\u00a0\u202f\u2009"
_THOUSANDS = {".": "," + _SPACERS, ",": "." + _SPACERS}
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF)"


def _spelling(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_THOUSANDS[decimal]}]\d{{3}})+"
    in_lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    whole = rf"(?:\d+|{grouped}{in_lakhs})"
    return rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"


def to_numbers(column: Column, notation: Notation) -> Column:
    """float64 with null for NaN, from numbers or their spellings."""
    if column.type == STRING:
        numbers = _parse(column, notation)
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
    return matches(_bare(strings), f"{_spelling('.')}|{_spelling(',')}")


def decimal_marks(strings: Column) -> set[str]:
    """The decimal marks shown by cells that have only one reading."""
    bare = _bare(strings)
    point, comma = matches(bare, _spelling(".")), matches(bare, _spelling(","))
    only = {".": pc.and_not(point, comma), ",": pc.and_not(comma, point)}
    return {mark for mark, cells in only.items() if anywhere(cells)}


def _parse(strings: Column, notation: Notation) -> Column:
    if (notation.decimal or notation.usual_decimal) == ".":
        with suppress(pa.ArrowInvalid):
            return strings.cast(pa.float64())
    cells = without_missing_words(strings)
    bare = _bare(cells)
    decimal = notation.decimal or _decimal_mark(cells, notation)
    unreadable = pc.invert(matches(bare, _spelling(decimal)))
    if anywhere(unreadable):
        problem = "is not a number. Correct or empty the cell, or change the field's opType."
        refuse(pc.invert(is_number(cells)), strings, problem)
        problem = (
            f'is not a number with the decimal mark "{decimal}". Correct it, or set --decimal.'
        )
        refuse(unreadable, strings, problem)
    digits = pc.replace_substring_regex(bare, f"[{_THOUSANDS[decimal]}]", "")
    numbers = pc.replace_substring(digits, ",", ".").cast(pa.float64())
    return pc.if_else(pc.ends_with(cells, "%"), pc.divide(numbers, 100.0), numbers)


def _decimal_mark(cells: Column, notation: Notation) -> str:
    marks = decimal_marks(cells)
    if len(marks) == 1:
        return marks.pop()
    if not marks and not notation.shown:
        doubtful = "," if notation.usual_decimal else ".,"
        refuse(
            matches(_bare(cells), rf"[+-]?\d+[{doubtful}]\d{{3}}"),
            cells,
            'may have a decimal mark or a thousands mark. Set --decimal to "." or ",".',
            Ambiguous,
        )
    return notation.usual_decimal or "."


def _bare(strings: Column) -> Column:
    """Without currency and percent signs, and with a plain minus in front."""
    if not anywhere(pc.match_substring_regex(strings, r"[^\d.,+-]|.-$")):
        return strings
    for pattern, replacement in [
        (r"^[−–]", "-"),
        (r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2"),
        (rf"^([+-]?){_CURRENCY}\pZ?", r"\1"),
        (rf"\pZ?(?:{_CURRENCY}|%)$", ""),
    ]:
        strings = pc.replace_substring_regex(strings, pattern, replacement)
    return strings
