"""A schema worked out from a table's values."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.errors import DataError
from textop.schema import Field, Schema
from textop.tables import Source, TableLike, convert, open_table
from textop.tables.categories import TRUTHS
from textop.tables.cells import STRING, Column, anywhere, matches, without_missing_words
from textop.tables.numbers import is_number
from textop.tables.source import position_of
from textop.tables.times import is_date

ROWS_READ = 100_000
ROWS_JUDGED = 5_000
CHARACTERS_JUDGED = 300

# Where words have no spaces between them, about two characters make one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+")
_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*|#")
_ID_WORDS = {"id", "uuid", "guid", "key", "no", "nr", "num", "number", "#", "index", "serial"}
_CODE_WORDS = {"id", "code", "cd", "zip", "zipcode", "postcode"}
_AMOUNT_WORDS = {"of", "per", "count", "total"}


def detect(table: TableLike, goal: str | None = None) -> Schema:
    """A field for each column, with the opType that its values suggest.

    >>> [field.op_type for field in detect({"hours": [1.5, 3], "done": ["yes", "no"]})]
    ['CONTINUOUS', 'BOOLEAN']
    """
    source = open_table(table)
    if not source.columns:
        raise DataError("The table has no columns.")
    goal_name = None if goal is None else source.columns[position_of(goal, source.columns)]
    sample = _sample(source)
    fields = []
    for name in source.columns:
        op_type, data_type = _judge(name, sample[name], is_goal=name == goal_name)
        fields.append(Field(fieldName=name, data_type=data_type, op_type=op_type))
    return Schema(fields)


def _sample(source: Source) -> pa.Table:
    """Rows drawn from the start of the table, with a fixed seed."""
    batches, rows, size = [], 0, 0
    for batch in source.batches(dict.fromkeys(source.columns, "raw")):
        batches.append(pa.table([_as_cells(c) for c in batch.columns], batch.column_names))
        rows, size = rows + len(batch), size + batches[-1].nbytes
        if rows >= ROWS_READ or size > 2**25:
            break
    if not rows:
        raise DataError("The table has no rows, so its fields can't be detected.")
    chosen = np.random.default_rng(0).permutation(rows)[:ROWS_JUDGED]
    return pa.concat_tables(batches).take(np.sort(chosen))


def _as_cells(column: Column) -> Column:
    if pa.types.is_nested(column.type):
        return pa.nulls(len(column), STRING)
    is_numeric = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    text = column.cast(STRING) if is_numeric else convert(column, "text", "")
    return pc.utf8_slice_codeunits(text, 0, CHARACTERS_JUDGED)


def _judge(name: str, column: Column, *, is_goal: bool) -> tuple[str, str]:
    """The opType and the dataType."""
    cells = without_missing_words(column).drop_null()
    if not len(cells):
        return ("CATEGORICAL" if is_goal else "INFORMATIONAL"), "STRING"
    counts = Counter(cells.to_pylist())
    if _is_boolean(counts):
        return "BOOLEAN", "BOOLEAN"
    name_parts = [part.lower() for part in _NAME_PARTS.findall(name)]
    numeric = is_number(cells)
    if _nearly_all(numeric):
        op_type = _judge_numbers(name_parts, cells.filter(numeric), is_goal=is_goal)
        return op_type, "DOUBLE" if op_type == "CONTINUOUS" else "STRING"
    if is_goal:
        return "CATEGORICAL", "STRING"
    if _nearly_all(is_date(cells)):
        return "TEMPORAL", "DATETIME"
    return _judge_strings(name_parts, counts), "STRING"


def _is_boolean(counts: Counter[str]) -> bool:
    words = {re.sub(r"[.,]0+$", "", cell).lower() for cell in list(counts)[:20]}
    return len(counts) < 20 and words <= TRUTHS.keys() and words not in ({"f"}, {"t"}, {"n"})


def _nearly_all(mask: Column) -> bool:
    """A stray cell doesn't change what a column is: reading it will name the row to correct."""
    strays = len(mask) - pc.sum(mask).as_py()
    return bool(strays <= max(len(mask) >= 5, 0.02 * len(mask)))


def _judge_numbers(name_parts: list[str], cells: Column, *, is_goal: bool) -> str:
    if anywhere(pc.invert(matches(cells, r"\d+(?:[.,]0)?"))):
        return "CONTINUOUS"
    is_padded = anywhere(matches(cells, r"0\d+"))
    if is_goal:
        return "CATEGORICAL" if is_padded else "CONTINUOUS"
    numbers = pc.replace_substring(cells, ",", ".").cast(pa.float64()).to_numpy()
    distinct = pc.count_distinct(cells).as_py()
    label = "" if _AMOUNT_WORDS & set(name_parts) else "".join(name_parts[-1:])
    is_code = is_padded or label in _CODE_WORDS
    is_row_number = len(cells) >= 20 and np.ptp(numbers) + 1 == distinct == len(cells)
    is_unique = distinct >= 0.95 * len(cells)
    if is_row_number or (is_unique and (is_code or label in _ID_WORDS or numbers.min() >= 1e14)):
        return "ENTITY_ID"
    if is_code:
        return "ENTITY_ID" if label == "id" and distinct > len(cells) / 5 else "CATEGORICAL"
    return "CONTINUOUS"


def _judge_strings(name_parts: list[str], counts: Counter[str]) -> str:
    rows = counts.total()
    # The chance that the next row holds a value not seen yet (Good and Turing).
    novelty = sum(count == 1 for count in counts.values()) / rows
    phrases = [_WORD.findall(cell) for cell in counts]
    length = sum(map(len, phrases)) / len(phrases)
    if length >= 6 and len(counts) > 5:
        return "TEXT" if novelty > 0.01 or length >= 8 or len(counts) > 100 else "CATEGORICAL"
    if length >= 1.5 and novelty >= (0.1 if length >= 3 or len(counts) > 500 else 0.5):
        return "ENTITY_ID" if _are_codes(counts) and novelty > 0.9 else "TEXT"
    if length >= 3 and len(counts) > 200:
        return "TEXT"
    label = "".join(name_parts[-1:])
    if novelty > 0.9 and rows >= 10:
        return "ENTITY_ID" if label in _ID_WORDS or _are_codes(counts) else "INFORMATIONAL"
    if label in _ID_WORDS and len(counts) > max(rows / 5, 10):
        return "ENTITY_ID"
    return "CATEGORICAL"


def _are_codes(counts: Counter[str]) -> bool:
    """Whether values hold digits, and are alike once those are taken out or have no spaces."""
    if not all(re.search(r"\d", cell) for cell in counts):
        return False
    shapes = {re.sub(r"\d+", "0", cell) for cell in counts}
    return len(shapes) <= 2 or all(cell.isascii() and " " not in cell for cell in counts)
