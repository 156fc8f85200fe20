"""Numbers as people write them: 1234.5, 1.234,5, $1,234.50, (12), 15%, 4500 kg."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.tables.values.cells import (
    STRING,
    Column,
    Notation,
    Undecided,
    anywhere,
    blank_out,
    first,
    in_seconds,
    map_distinct,
    matches,
    refuse,
    without_missing_words,
)

LARGEST = float(np.finfo(np.float32).max)

_SPACERS = " '’\u00a0\u202f\u2009"
_CODES = "USD|EUR|GBP|CHF|AUD|CAD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|SGD|HKD|Rs|kr|Fr"
_SIGN = "$¢£¥₠-⃀"  # RE2's own classes of Unicode take milliseconds to compile
_CURRENCY = rf"(?:[A-Z]{{0,2}}[{_SIGN}]|(?:{_CODES})\.?)"
_LETTER = f"A-Za-z°µ-öø-ӿ一-鿿%/{_SIGN}"
_UNIT, _GAP = rf"(?:sq\.? )?[{_LETTER}][{_LETTER}.²³]*[23]?", "[ \u00a0\u202f\u2009]*"
_SCALE = rf"(?:[kK]|M|(?i:bn|mn|mio\.?|millions?|billions?)|m{_CURRENCY}){_CURRENCY}?"
_SYNONYMS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "%": ""}
_SIGNS_FIRST_AND_UNITS_LAST = [
    (r"^[−–]", "-"),
    (rf"^({_CURRENCY}){_GAP}-$|^-{_GAP}({_CURRENCY})$", r"0\1\2"),  # Excel's accounting format
    (rf"^({_CURRENCY}){_GAP}\((.*)\)$", r"(\1\2)"),
    (r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2"),
    (rf"^([+-]?)({_CURRENCY}){_GAP}(.*)", r"\1\3\2"),
]


def _spelling(decimal: str) -> str:
    thousands = ("," if decimal == "." else ".") + _SPACERS
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+"
    in_lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    whole = rf"(?:\d+|{grouped}{in_lakhs})"
    return rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"


class Spelt(NamedTuple):
    """Cells taken apart. `point` and `comma` say whether each is a number with that mark."""

    digits: Column
    units: Column
    point: Column
    comma: Column

    @classmethod
    def of(cls, strings: Column) -> "Spelt":
        digits = without_missing_words(strings)
        units = pc.utf8_slice_codeunits(digits, 0, 0)
        if anywhere(is_dressed := pc.match_substring_regex(digits, r"[^\d.,+-]|.-$")):
            is_wide = pc.match_substring_regex(digits, "[！-～]")
            text = pc.if_else(is_wide, pc.utf8_normalize(digits, "NFKC"), digits)
            for pattern, replacement in _SIGNS_FIRST_AND_UNITS_LAST:
                text = pc.replace_substring_regex(text, pattern, replacement)
            number = rf"[+-]?[\d.,{_SPACERS}]*[\d.,](?:[eE][+-]?\d+)?"
            parts = pc.extract_regex(text, rf"^(?P<digits>{number}){_GAP}(?P<units>{_UNIT}|)$")
            digits = pc.coalesce(pc.if_else(is_dressed, pc.struct_field(parts, 0), None), digits)
            units = pc.coalesce(pc.struct_field(parts, 1), units)
        return cls(digits, units, matches(digits, _spelling(".")), matches(digits, _spelling(",")))

    @property
    def is_number(self) -> Column:
        return pc.or_(self.point, self.comma)

    @property
    def unit_names(self) -> Column:
        """One name for `hr` and `HRS`, and null where a number has no unit."""

        def name(unit: str) -> str | None:
            plain = re.sub(r"(?<=\w\w)s$", "", unit.casefold().replace(".", ""))
            return _SYNONYMS.get(plain, plain) or None

        return map_distinct(pc.if_else(self.is_number, self.units, None), name, STRING)

    @property
    def notation(self) -> Notation:
        """What the first cells that show anything show."""
        is_point = first(self.point, pc.xor(self.point, self.comma))
        unit = first(names := self.unit_names, names.is_valid())
        shown = {"decimal": None if is_point is None else ",."[is_point], "unit": unit}
        return {key: value for key, value in shown.items() if value}

    def values(self, mark: str | None) -> Column:
        """Null for what is no number. `mark` decides the cells that have two readings."""
        digits = pc.if_else(
            self.comma if mark == "," else pc.invert(self.point),
            pc.replace_substring(pc.replace_substring(self.digits, ".", ""), ",", "."),
            pc.replace_substring(self.digits, ",", ""),
        )
        digits = pc.replace_substring_regex(digits, f"[{_SPACERS}]", "")
        numbers = pc.if_else(self.is_number, digits, None).cast(pa.float64())
        return pc.if_else(pc.equal(self.units, "%"), pc.divide(numbers, 100.0), numbers)


def shown_by_numbers(strings: Column, known: Notation) -> tuple[Column, Notation]:
    """The cells, as numbers if they are plain ones; and `known`, with what they add to it."""
    # The first few cells mostly settle the mark, after which Arrow can read all at once.
    for cells in (strings[:100], strings)["decimal" in known :]:
        if (numbers := _plain(cells, known.get("decimal"))) is None:
            known = Spelt.of(pc.unique(cells)).notation | known
    return strings if numbers is None else numbers, known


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


def _plain(strings: Column, mark: str | None) -> Column | None:
    """The numbers, if Arrow can read them and they need no mark that is unknown."""
    if mark != "." and not pc.all(pc.ascii_is_decimal(strings), min_count=0).as_py():
        if anywhere(pc.match_substring(strings, ".")):
            return None
        strings = pc.replace_substring(strings, ",", ".") if mark else strings
    with suppress(pa.ArrowInvalid):
        return strings.cast(pa.float64())
    return None


def _parse(strings: Column, notation: Notation) -> Column:
    distinct = pc.unique(strings)
    spelt, places = Spelt.of(distinct), pc.index_in(strings, distinct)
    mark, unit = notation.get("decimal"), notation.get("unit")

    def check(wrong: Column, problem: str, *kind: type[Undecided]) -> None:
        if anywhere(wrong):
            refuse(wrong.take(places), strings, problem, *kind)

    fix = "Correct or empty the cell, or change the field's opType."
    check(pc.invert(spelt.is_number), f"is not a number. {fix}")
    check(matches(spelt.units, _SCALE), "is abbreviated. Write the number in full.")
    if unit:
        problem = f'is not in the field\'s unit, "{unit}". Convert it, or remove the units.'
        check(pc.not_equal(spelt.unit_names, unit), problem)
    if mark:
        problem = f'is not a number with the field\'s decimal mark, "{mark}". Use one mark for all.'
        check(pc.invert(spelt.comma if mark == "," else spelt.point), problem)
    else:
        marks = "," if notation.get("usual") == "." else "[.,]"
        problem = 'may have a decimal mark or a thousands mark. Set --decimal to "." or ",".'
        check(pc.match_substring_regex(spelt.digits, marks), problem, Undecided)
    return spelt.values(mark).take(places)
