"""Columns of a few distinct values: categories and booleans."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from textop.schema.spelling import MISSING_WORDS, comparable, spell, spell_category
from textop.tables.values.cells import (
    STRING,
    Column,
    Notation,
    Undecided,
    blank_out,
    map_distinct,
    refuse,
)

_PAIRS = "true/false t/f yes/no y/n 1/0 on/off"
_PAIRS += " wahr/falsch ja/nein vrai/faux oui/non verdadero/falso"
TRUTHS = {word: at == 0 for pair in _PAIRS.split() for at, word in enumerate(pair.split("/"))}

_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")


def to_categories(column: Column, notation: Notation) -> Column:
    def read(value: object) -> str | None:
        category = spell_category(value)
        if _DECIMAL_COMMA.fullmatch(category):
            if (mark := notation.get("decimal", notation.get("usual"))) is None:
                raise Undecided(0, category, "")
            category = spell_category(category.replace(",", ".")) if mark == "," else category
        return category or None

    return map_distinct(column, read, STRING)


def to_levels(column: Column, notation: Notation) -> Column:
    """Strings stay as they are written, for a graph that matches spellings itself."""
    spelt = column if column.type == STRING else map_distinct(column, spell, STRING)
    return blank_out(spelt, pc.equal(pc.binary_length(spelt), 0))


def to_booleans(column: Column, notation: Notation) -> Column:
    if column.type == pa.bool_():
        return column

    def read(category: str) -> bool | None:
        word = re.sub(r"(?<=\w)(,0+|\.)$", "", comparable(category))
        if word not in TRUTHS and comparable(category) not in MISSING_WORDS:
            problem = "is not true or false, yes or no, or 1 or 0. Correct it, or use CATEGORICAL."
            refuse(pc.equal(categories, category), column, problem)
        return TRUTHS.get(word)

    categories = to_categories(column, {"usual": "."})
    return map_distinct(categories, read, pa.bool_())
