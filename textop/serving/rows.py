"""A request's rows as columns, by the same rules as a table's."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from textop.errors import DataError
from textop.schema.spelling import comparable
from textop.tables import Notations, ValueType, convert, open_aligned
from textop.tables.values.numbers import LARGEST

Row = dict[str, Any]

_SHAPE = 'Send {"rows": [{"field": value, ...}, ...]}.'
_ABSENT = object()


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


def read_columns(
    rows: list[Row], inputs: Mapping[str, ValueType], recorded: Notations
) -> dict[str, list[Any]]:
    """Each input's values, with None for missing."""
    columns = {name: _required(rows, name) for name in inputs}
    # Cells that already have their field's type skip Arrow, which costs more than scoring them.
    with suppress(TypeError, KeyError, UnicodeEncodeError):
        return {
            name: [None if cell is None else _PLAIN[kind](cell) for cell in columns[name]]
            for name, kind in inputs.items()
        }
    notations = {name: {"decimal": "."} | recorded.get(name, {}) for name in inputs}
    return dict(open_aligned(columns).read(inputs, notations).to_pydict())


def read_identifiers(rows: list[Row], name: str) -> list[Any] | None:
    """The values to copy to the answer, if any row has one."""
    cells = _cells(rows, name)
    if all(cell is _ABSENT for cell in cells):
        return None
    cells = [None if cell is _ABSENT else cell for cell in cells]
    texts = convert([None if _is_number(c) else c for c in cells], "text", name).to_pylist()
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
    "level": _text,
    "number": _number,
    "boolean": _boolean,
}
