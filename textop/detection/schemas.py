"""A table's schema: detected, given, or either one with the user's corrections."""

from collections.abc import Sequence
from typing import TypeAlias

from textop.detection.columns import judge_column, text_cells
from textop.detection.dates import choose_clock
from textop.errors import DataError, SchemaError
from textop.schema import Field, Schema, SchemaLike, load_schema
from textop.schema.spelling import as_names, comparable
from textop.tables import Source, TableLike, ValueType, open_table
from textop.tables.source import position_of
from textop.tables.values.cells import Column

BYTES_READ = 2**25

Names: TypeAlias = str | Sequence[str] | None

_DATA_TYPES = {
    "CONTINUOUS": "DOUBLE",
    "BOOLEAN": "BOOLEAN",
    "TEMPORAL": "DATETIME",
    "DATE": "DATETIME",
}


def detect(
    table: TableLike,
    goal: str | None = None,
    *,
    ignore: Names = (),
    text: Names = (),
    time: str | None = None,
) -> Schema:
    """A field for each column, with the opType that its values suggest.

    `ignore` and `text` name INFORMATIONAL and TEXT fields, and `time` the TEMPORAL one or "none".

    >>> [field.op_type for field in detect({"hours": [1.5, 3], "done": ["yes", "no"]})]
    ['CONTINUOUS', 'BOOLEAN']
    """
    source = open_table(table)
    goal_at = None if goal is None else position_of(goal, source.columns)
    chosen = _chosen(source, goal, ignore, text, time)
    judged = [name for name in source.columns if chosen.get(name, "TEMPORAL") == "TEMPORAL"]
    columns = _first_rows(source, dict.fromkeys(judged, "raw"))
    op_types = {
        name: judge_column(name, columns.get(name, []), is_goal=at == goal_at, is_first=at == 0)
        for at, name in enumerate(source.columns)
    }
    dated = [name for name in columns if op_types[name] == "TEMPORAL"]
    clock = None if time else choose_clock({name: text_cells(columns[name]) for name in dated})
    # Beside the date of an event, another, such as that of closing, may not be known in time.
    other = "INFORMATIONAL" if clock or time not in (None, "none") else "DATE"
    op_types |= {name: other for name in dated if name != clock} | chosen
    return Schema(_field(name, op_types[name], name in dated) for name in source.columns)


def schema_for(
    source: Source,
    schema: SchemaLike | None,
    goal: str | None = None,
    ignore: Names = (),
    text: Names = (),
    time: str | None = None,
) -> Schema:
    """A detected schema; or the given one with these changes, and the goal if it lacks that."""
    if schema is None:
        return detect(source, goal, ignore=ignore, text=text, time=time)
    fields = {field.name: field for field in load_schema(schema)}
    names = {comparable(name): name for name in fields}
    changes = {
        name: "INFORMATIONAL" for name in fields if time and fields[name].op_type == "TEMPORAL"
    }
    for column, op_type in _chosen(source, goal, ignore, text, time).items():
        changes[names.get(comparable(column), column)] = op_type
    for name, op_type in changes.items():
        if name not in fields or fields[name].op_type != op_type:
            fields[name] = _field(name, op_type)
    if goal is not None and comparable(goal) not in names:
        at = position_of(goal, source.columns)
        others = [name for name in source.columns if name != source.columns[at]]
        fields[goal] = detect(source, goal, ignore=others)[at]
    return Schema(fields.values())


def _field(name: str, op_type: str, has_dates: bool = False) -> Field:
    given = {"fieldName": name, "dataType": _DATA_TYPES.get(op_type, "STRING"), "opType": op_type}
    return Field.parse(given | {"calendar": (has_dates and op_type == "TEMPORAL") or None}, name)


def _chosen(
    source: Source, goal: str | None, ignore: Names, text: Names, time: str | None
) -> dict[str, str]:
    """The opTypes that the user has given, by header."""
    given = {
        "INFORMATIONAL": ignore,
        "TEXT": text,
        "TEMPORAL": () if time in (None, "none") else time,
    }
    chosen: dict[str, str] = {}
    for op_type, names in given.items():
        for name in as_names(names):
            header = source.columns[position_of(name, source.columns)]
            is_goal = goal is not None and comparable(goal) == comparable(header)
            if is_goal or chosen.setdefault(header, op_type) != op_type:
                raise SchemaError(
                    f"{header}: give a field to only one of --goal, --ignore, --text and --time."
                )
    return chosen


def _first_rows(source: Source, names: dict[str, ValueType]) -> dict[str, list[Column]]:
    """The first batches of each column, but for those whose cells nest more than a list does."""
    batches, size = [], 0
    try:
        for batch in source.batches(names):
            batches.append(batch)
            size += batch.nbytes
            if size > BYTES_READ:
                break
    except DataError as error:
        if error.field not in names or error.row is None:
            raise
        others = {name: kind for name, kind in names.items() if name != error.field}
        is_raw = names[error.field] == "raw"
        return _first_rows(source, others | {error.field: "labels"} if is_raw else others)
    if not batches[0].num_rows or not source.columns:
        raise DataError("The table has no rows, so its fields can't be detected.")
    return {name: [batch[name] for batch in batches] for name in names}
