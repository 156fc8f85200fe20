"""A request's rows as columns, by the same rules as a table's."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from textop.errors import DataError
from textop.schema.spelling import comparable, spell_category
from textop.tables import ValueType, convert
from textop.tables.cells import Notation
from textop.tables.numbers import LARGEST

Row = dict[str, Any]

_SHAPE = 'Send {"rows": [{"field": value, ...}, ...]}.'
_ABSENT = object()
_JSON = Notation(decimal=".")  # fixed, or one row's "1,5" would change another's "1.200"


def parse_rows(body: bytes) -> list[Row]:
    try:
        given = json.loads(body)
    except json.JSONDecodeError as error:
        raise DataError(f"The body is not JSON: {error}. {_SHAPE}") from None
    except (ValueError, RecursionError):
        raise DataError(f"The body is not JSON in UTF-8, or nests too deeply. {_SHAPE}") from None
    if not isinstance(given, dict) or not isinstance(given.get("rows"), list):
        raise DataError(f'The body has no list of "rows". {_SHAPE}')
    for number, row in enumerate(given["rows"], 1):
        if not isinstance(row, dict):
            raise DataError(f"Row {number:,} is not an object of fields. {_SHAPE}", row=number)
    return given["rows"]


def read_columns(rows: list[Row], inputs: Mapping[str, ValueType]) -> dict[str, list[Any]]:
    """Each input's values, with None for missing."""
    return {name: _converted(_required(rows, name), kind, name) for name, kind in inputs.items()}


def read_identifiers(rows: list[Row], name: str) -> list[Any] | None:
    """The values to copy to the answer, if any row has one."""
    cells = _cells(rows, name)
    if all(cell is _ABSENT for cell in cells):
        return None
    cells = [None if cell is _ABSENT else cell for cell in cells]
    texts = _converted([None if _is_number(cell) else cell for cell in cells], "text", name)
    return [cell if _is_number(cell) else text for cell, text in zip(cells, texts, strict=True)]


def _is_number(cell: Any) -> bool:
    return type(cell) in (int, float) and abs(cell) < 2**63


def _cells(rows: list[Row], name: str) -> list[Any]:
    return [row[name] if name in row else _under_another_spelling(row, name) for row in rows]


def _under_another_spelling(row: Row, name: str) -> Any:
    wanted = comparable(name)
    return next((cell for key, cell in row.items() if comparable(key) == wanted), _ABSENT)


def _required(rows: list[Row], name: str) -> list[Any]:
    """Every row names every field, so that a misspelt key is never scored as a missing value."""
    cells = _cells(rows, name)
    if _ABSENT in cells:
        number = cells.index(_ABSENT) + 1
        message = f"{name}, row {number:,}: the field is absent. Send null for a missing value."
        raise DataError(message, field=name, row=number)
    return cells


def _text(cell: Any) -> str:
    str.encode(cell)  # refuses other types, and half of a surrogate pair
    return cell


def _number(cell: Any) -> float:
    if type(cell) not in (int, float) or not abs(cell) <= LARGEST:
        raise TypeError
    return float(cell)


def _boolean(cell: Any) -> bool:
    if type(cell) is not bool:
        raise TypeError
    return cell


_PLAIN: dict[str, Callable[[Any], Any]] = {
    "text": _text,
    "category": lambda cell: spell_category(_text(cell)) or None,
    "number": _number,
    "boolean": _boolean,
}


def _converted(cells: list[Any], value_type: ValueType, name: str) -> list[Any]:
    """Cells that already have the field's type skip Arrow, which costs more than scoring them."""
    if plain := _PLAIN.get(value_type):
        with suppress(TypeError, UnicodeEncodeError):
            return [None if cell is None else plain(cell) for cell in cells]
    return convert(cells, value_type, name, notation=_JSON).to_pylist()
