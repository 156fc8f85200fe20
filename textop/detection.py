"""A schema worked out from a table's values."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.errors import DataError, SchemaError, note
from textop.schema import Field, Schema, SchemaLike, load_schema
from textop.schema.spelling import comparable
from textop.strings.levels import Levels, value_counts
from textop.tables import Source, TableLike, convert, open_table
from textop.tables.source import position_of
from textop.tables.values.categories import TRUTHS
from textop.tables.values.cells import STRING, Column, anywhere, matches, without_missing_words
from textop.tables.values.numbers import Spelt
from textop.tables.values.times import is_date

BYTES_READ = 2**25
ROWS_JUDGED = 5_000
CHARACTERS_JUDGED = 200
_FEW_VALUES = 20

# In scripts without spaces, a word is about two Han or kana characters, or five Thai ones.
_HAN, _THAI = "\u3040-\u30ff\u3400-\u9fff", "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_WORD = re.compile(rf"[{_HAN}]{{1,2}}|[{_THAI}]{{1,5}}|[^\s{_HAN}{_THAI}]+")

_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*|#")
_UNNAMED = re.compile(r"column \d+|Unnamed: \d+|__index_level_\d+__")
_ID_WORDS = {"id", "uuid", "guid", "key", "no", "nr", "number", "#"}
_CODE_WORDS = {"id", "code", "cd", "zip", "zipcode", "postcode", "class", "label", "category"}
_DATE_WORDS = {"date", "datum", "fecha", "datetime", "timestamp", "dt", "when"}
_EVENT_WORDS = {"day", "time", "at", "on", "created", "opened", "reported", "logged", "posted"}
_ATTRIBUTE_WORDS = {
    *("birth", "birthday", "birthdate", "born", "dob", "geburtsdatum", "since", "hired", "hire"),
    *("built", "installed", "manufactured", "expiry", "expires", "expiration", "warranty"),
}
_COMPACT_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[012])(?:0[1-9]|[12]\d|3[01])(?:\d{4}|\d{6})?(?:\.0)?"
# A spreadsheet's days from 1982 to 2064, or seconds or milliseconds from 2001 to 2033.
_SERIAL_DATE = r"(?:[345]\d{4}|1\d{9}|1\d{12})(?:[.,]\d+)?"

Names: TypeAlias = str | Sequence[str] | None

_DATA_TYPES = {"CONTINUOUS": "DOUBLE", "BOOLEAN": "BOOLEAN", "TEMPORAL": "DATETIME"}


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
    columns = _first_rows(source, [name for name in source.columns if name not in chosen])
    op_types = {
        name: chosen.get(name)
        or _judge(name, columns.get(name, []), is_goal=at == goal_at, is_first=at == 0)
        for at, name in enumerate(source.columns)
    }
    dated = [name for name in columns if op_types[name] == "TEMPORAL"]
    clock = None if time else _clock({name: _cells(columns[name]) for name in dated})
    op_types |= {name: "INFORMATIONAL" for name in dated if name != clock}
    return Schema(_field(name, op_types[name]) for name in source.columns)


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


def _field(name: str, op_type: str) -> Field:
    data_type = _DATA_TYPES.get(op_type, "STRING")
    return Field.parse({"fieldName": name, "dataType": data_type, "opType": op_type}, name)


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
        for name in [names] if isinstance(names, str) else names or ():
            header = source.columns[position_of(name, source.columns)]
            is_goal = goal is not None and comparable(goal) == comparable(header)
            if is_goal or chosen.setdefault(header, op_type) != op_type:
                raise SchemaError(
                    f"{header}: give a field to only one of --goal, --ignore, --text and --time."
                )
    return chosen


def _first_rows(source: Source, names: list[str]) -> dict[str, list[Column]]:
    """The first batches of each column, but for those whose cells are lists or the like."""
    batches, size = [], 0
    try:
        for batch in source.batches(dict.fromkeys(names, "raw")):
            batches.append(batch)
            size += batch.nbytes
            if size > BYTES_READ:
                break
    except DataError as error:
        if error.field not in names or error.row is None:
            raise
        return _first_rows(source, [name for name in names if name != error.field])
    if not batches[0].num_rows or not source.columns:
        raise DataError("The table has no rows, so its fields can't be detected.")
    return {name: [batch[name] for batch in batches] for name in names}


def _cells(pieces: list[Column]) -> Column:
    return pa.chunked_array([chunk for piece in pieces for chunk in _as_text(piece).chunks], STRING)


def _judge(name: str, pieces: list[Column], *, is_goal: bool, is_first: bool) -> str:
    cells = _cells(pieces).drop_null()
    sample = without_missing_words(_sample(cells)).drop_null()
    if not len(sample):
        return "CATEGORICAL" if is_goal else "INFORMATIONAL"
    # One rare value rules out a boolean, so the sample is not enough.
    if _is_boolean(sample) and _is_boolean(without_missing_words(cells).drop_null()):
        return "BOOLEAN"
    parts = [part.lower() for part in _NAME_PARTS.findall(name)]
    label = "" if "of" in parts else "".join(parts[-1:])  # "lines of code" is no code
    if not is_goal and _nearly_all(_count_dates(sample, parts, label), len(sample)):
        return "TEMPORAL"
    numbers, strays = _numbers_among(sample)
    if len(numbers) > len(strays):
        if pa.types.is_dictionary(pieces[0].type):
            return "CATEGORICAL"
        if _nearly_all(len(numbers), len(sample)):
            op_type = _judge_numbers(label, numbers, is_goal=is_goal, is_first=is_first)
            return (
                "INFORMATIONAL" if op_type == "ENTITY_ID" and _UNNAMED.fullmatch(name) else op_type
            )
        return _judge_mixture(name, label, sample, strays[0].as_py(), is_goal=is_goal)
    if is_goal:
        return "CATEGORICAL"
    levels = Levels.learn(value_counts(sample))
    return _judge_strings(label, Counter(levels.names[at] for at in levels.codes(sample)))


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_nested(column.type):
        return pa.chunked_array([], STRING)
    if pa.types.is_duration(column.type):
        column = convert(column, "number", "")
    is_numeric = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    text = column.cast(STRING) if is_numeric else convert(column, "text", "")
    return text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])


def _sample(cells: Column) -> Column:
    """The starts of cells drawn with a fixed seed, in their order."""
    if len(cells) > ROWS_JUDGED:
        chosen = np.random.default_rng(0).choice(len(cells), ROWS_JUDGED, replace=False)
        cells = cells.take(np.sort(chosen))
    return pc.utf8_slice_codeunits(cells, 0, CHARACTERS_JUDGED)


def _is_boolean(cells: Column) -> bool:
    spellings = pc.unique(cells)[:20].to_pylist()
    words = {re.sub(r"[.,]0+$|\.$", "", comparable(spelling)) for spelling in spellings}
    truths = {TRUTHS.get(word) for word in words}
    return truths == {True, False} or words <= {"true", "false", "yes", "no"}


def _nearly_all(count: int, rows: int) -> bool:
    """A stray cell doesn't change what a column is: reading it will name the row to correct."""
    return rows - count <= max(rows >= 4, 0.02 * rows)


def _numbers_among(cells: Column) -> tuple[Column, Column]:
    """The cells that are numbers with the commonest unit or with none, and the other cells."""
    spelt = Spelt.of(cells)
    units = spelt.unit_names
    unit = max((counts := value_counts(units.drop_null())), key=counts.__getitem__, default="")
    is_number = pc.and_(spelt.is_number, pc.fill_null(pc.equal(units, unit), True))
    return cells.filter(is_number), cells.filter(pc.invert(is_number))


def _judge_mixture(name: str, label: str, cells: Column, stray: str, *, is_goal: bool) -> str:
    """Mostly numbers. They are codes only if they are so named or few, as sizes and grades are."""
    counts = value_counts(cells)
    if label not in _ID_WORDS | _CODE_WORDS and len(counts) > min(_FEW_VALUES, len(cells) / 3):
        return "CONTINUOUS"
    op_type = "CATEGORICAL" if is_goal else _judge_strings(label, counts)
    note(
        f'{name}: most cells are numbers, but not "{stray}", so it is read as {op_type}. '
        "If it is a quantity, correct those cells."
    )
    return op_type


def _judge_numbers(label: str, cells: Column, *, is_goal: bool, is_first: bool) -> str:
    if anywhere(pc.invert(matches(cells, r"\d+(?:[.,]0)?"))):
        return "CONTINUOUS"
    is_code = label in _CODE_WORDS or anywhere(matches(cells, r"0\d+"))
    if is_goal:
        return "CATEGORICAL" if is_code else "CONTINUOUS"
    rows, distinct = len(cells), pc.count_distinct(cells).as_py()
    if distinct >= 0.95 * rows and (is_code or label in _ID_WORDS):
        return "ENTITY_ID"
    if is_first and distinct == rows >= 20 and _is_serial(cells):
        return "ENTITY_ID"
    if is_code:
        return "ENTITY_ID" if label == "id" and _is_fine_grained(distinct, rows) else "CATEGORICAL"
    return "CONTINUOUS"


def _is_serial(distinct: Column) -> bool:
    """Whether whole numbers lie too close together to be distinct by chance, or creep upwards."""
    numbers = pc.replace_substring(distinct, ",", ".").cast(pa.float64()).to_numpy()
    are_years = numbers.min() > 1800 and numbers.max() < 2100
    repeats_by_chance = len(numbers) ** 2 / (2 * np.ptp(numbers) + 2)
    steps = np.diff(numbers)
    # A table may also be sorted by a quantity, whose steps are large for its size.
    creeps = steps.min() > 0 and (np.median(steps) == 1 or numbers.min() > 10 * np.ptp(numbers))
    return not are_years and bool(repeats_by_chance >= 10 or creeps)


def _count_dates(cells: Column, name_parts: list[str], label: str) -> int:
    """A number is a date if it reads as 20210131, or is a count of days or seconds so named."""
    is_dated = is_date(cells)
    if label not in _ID_WORDS | _CODE_WORDS:
        is_dated = pc.or_(is_dated, matches(cells, _COMPACT_DATE))
        if _DATE_WORDS.intersection(name_parts) or label in _EVENT_WORDS:
            is_dated = pc.or_(is_dated, matches(cells, _SERIAL_DATE))
    return int(pc.sum(is_dated).as_py())


def _clock(columns: dict[str, Column]) -> str | None:
    """Of the columns of dates, the one that best says when a row came about."""

    def merit(name: str) -> tuple[bool, bool]:
        parts = {part.lower() for part in _NAME_PARTS.findall(name)}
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
        steps = np.diff(np.asarray(convert(dates[:ROWS_JUDGED], "time", "").drop_null()))
    except DataError:
        return False
    rises, falls = np.sum(steps > 0), np.sum(steps < 0)
    return bool(max(rises, falls) >= 5 + 10 * min(rises, falls))


def _judge_strings(label: str, counts: Counter[str]) -> str:
    rows, distinct = counts.total(), len(counts)
    # The chance that the next row holds a value not seen yet (Good and Turing).
    novelty = sum(count == 1 for count in counts.values()) / rows
    phrases = [_WORD.findall(cell) for cell in islice(counts, 1_000)]
    length = sum(map(len, phrases)) / len(phrases)
    if novelty > 0.9 and rows >= 5 and length < 4 and _are_codes(counts):
        return "ENTITY_ID"
    if length < 2 and label in _ID_WORDS and (novelty > 0.9 or _is_fine_grained(distinct, rows)):
        return "ENTITY_ID"
    # Labels each bring words of their own; free text recombines the words it has.
    recombines = len(phrases) > max(len({word for phrase in phrases for word in phrase}), 12)
    if (
        length >= 8
        or (length >= 5 and (distinct > 20 or novelty > 0.3))
        or (length >= 3 and distinct > 200)
        or (length >= 2 and (novelty >= 0.7 or distinct > 500 or recombines))
    ):
        return "TEXT"
    return "INFORMATIONAL" if novelty > 0.9 and rows >= 50 else "CATEGORICAL"


def _is_fine_grained(distinct: int, rows: int) -> bool:
    """Too many values for a category, as where each customer has a few rows."""
    return distinct > max(rows / 5, 10)


def _are_codes(counts: Counter[str]) -> bool:
    """Whether values hold digits, and have no spaces or are alike once the digits are out."""
    if sum(bool(re.search(r"\d", cell)) for cell in counts) < 0.9 * len(counts):
        return False
    shapes = {re.sub(r"\d+", "0", cell) for cell in counts}
    return len(shapes) <= 2 or all(cell.isascii() and " " not in cell for cell in counts)
