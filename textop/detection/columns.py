"""The opType that one column's values suggest."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.detection.dates import count_dates
from textop.detection.headers import CODE_WORDS, ID_WORDS, name_parts
from textop.errors import DataError, note
from textop.schema.spelling import comparable
from textop.strings.levels import Levels, value_counts
from textop.tables import convert
from textop.tables.values.categories import TRUTHS
from textop.tables.values.cells import STRING, Column, anywhere, matches, without_missing_words
from textop.tables.values.labels import LIST_MARK, split_labels
from textop.tables.values.numbers import Spelt

ROWS_JUDGED = 5_000
CHARACTERS_JUDGED = 200
_FEW_VALUES = 20

# In scripts without spaces, a word is about two Han or kana characters, or five Thai ones.
_HAN, _THAI = "\u3040-\u30ff\u3400-\u9fff", "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_WORD = re.compile(rf"[{_HAN}]{{1,2}}|[{_THAI}]{{1,5}}|[^\s{_HAN}{_THAI}]+")

_UNNAMED = re.compile(r"column \d+|Unnamed: \d+|__index_level_\d+__")


def text_cells(pieces: list[Column]) -> Column:
    return pa.chunked_array([chunk for piece in pieces for chunk in _as_text(piece).chunks], STRING)


def judge_column(name: str, pieces: list[Column], *, is_goal: bool, is_first: bool) -> str:
    cells = text_cells(pieces).drop_null()
    sample = without_missing_words(_sample(cells)).drop_null()
    labels = convert(_sample(cells, 2_000), "labels", name)
    if _are_labels(labels):
        return "LABELS"
    if not len(sample) or pc.all(pc.ends_with(labels, LIST_MARK)).as_py():
        return "CATEGORICAL" if is_goal else "INFORMATIONAL"
    # One rare value rules out a boolean, so the sample is not enough.
    if _is_boolean(sample) and _is_boolean(without_missing_words(cells).drop_null()):
        return "BOOLEAN"
    parts = name_parts(name)
    label = "" if "of" in parts else "".join(parts[-1:])  # "lines of code" is no code
    if not is_goal and _nearly_all(count_dates(sample, parts, label), len(sample)):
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
        with suppress(DataError):
            return pa.chunked_array([convert(column, "labels", "")])
        return pa.chunked_array([], STRING)
    if pa.types.is_duration(column.type):
        column = convert(column, "number", "")
    is_numeric = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    text = column.cast(STRING) if is_numeric else convert(column, "text", "")
    return text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])


def _sample(cells: Column, characters: int = CHARACTERS_JUDGED) -> Column:
    """The starts of cells drawn with a fixed seed, in their order."""
    if len(cells) > ROWS_JUDGED:
        chosen = np.random.default_rng(0).choice(len(cells), ROWS_JUDGED, replace=False)
        cells = cells.take(np.sort(chosen))
    return pc.utf8_slice_codeunits(cells, 0, characters)


def _are_labels(cells: Column) -> bool:
    """Lists, or cells such as a|b, whose short parts come again in other company."""
    is_list = anywhere(pc.ends_with(cells, LIST_MARK))
    if not is_list and (pc.mean(pc.match_substring(cells, "|")).as_py() or 0) < 0.01:
        return False
    labels, in_sets = (
        value_counts(pc.utf8_trim_whitespace(split_labels(own, "|")[0]))
        for own in (cells, pc.unique(cells))
    )
    are_short = sum(len(label.split()) for label in labels) <= 5 * len(labels)
    recombine = sum(count > 1 for count in in_sets.values()) >= len(in_sets) / 4
    return (
        bool(labels)
        and are_short
        and (is_list or recombine)
        and len(labels) <= 0.6 * labels.total()
    )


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
    if label not in ID_WORDS | CODE_WORDS and len(counts) > min(_FEW_VALUES, len(cells) / 3):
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
    is_code = label in CODE_WORDS or anywhere(matches(cells, r"0\d+"))
    if is_goal:
        return "CATEGORICAL" if is_code else "CONTINUOUS"
    rows, distinct = len(cells), pc.count_distinct(cells).as_py()
    if distinct >= 0.95 * rows and (is_code or label in ID_WORDS):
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


def _judge_strings(label: str, counts: Counter[str]) -> str:
    rows, distinct = counts.total(), len(counts)
    # The chance that the next row holds a value not seen yet (Good and Turing).
    novelty = sum(count == 1 for count in counts.values()) / rows
    phrases = [_WORD.findall(cell) for cell in islice(counts, 1_000)]
    length = sum(map(len, phrases)) / len(phrases)
    if novelty > 0.9 and rows >= 5 and length < 4 and _are_codes(counts):
        return "ENTITY_ID"
    if length < 2 and label in ID_WORDS and (novelty > 0.9 or _is_fine_grained(distinct, rows)):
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
