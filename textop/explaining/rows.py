"""Each row's effects: of its fields, and of the words and phrases in its texts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.common import progress
from textop.common.generators import complete, in_rounds
from textop.errors import TextopError
from textop.explaining.passages import Cut, Passage, Span, read_passages
from textop.explaining.phrases import PhraseSearch, Shifts, search
from textop.explaining.rescoring import Rescorer, blank_row, can_explain
from textop.explaining.screening import promising_words
from textop.graph.sessions import batches
from textop.modelfile.descriptions import text_options
from textop.modelfile.file import ModelFile
from textop.modelfile.metadata import checking
from textop.schema.spelling import spell_category
from textop.tables import TableLike
from textop.tables.values.conversion import as_written

if TYPE_CHECKING:
    import pandas as pd

MAX_IMPORTANT_FIELDS = 100
MAX_SEARCHED_BYTES = 1_000_000  # of text in a row; past it, each text is left out only whole

_ROWS = 256  # explained together
_BYTES = 30_000  # rescored for one text, unless that would try fewer than _LEAST_WORDS
_LEAST_WORDS = 24
_SCREENING_COST = 16  # in rescorings of the text
_LEADERS = 8  # words of a text that may grow into phrases


class Effect(NamedTuple):
    """A row's prediction, less its prediction without this field's value, word or phrase."""

    field: str
    value: str
    """The word or phrase as it is first written, or the field's value."""
    effect: float
    """In the goal's units, or a change in the probability of true or of the predicted class."""
    spans: list[Span]
    """For words, each `text[start:end]` that was left out."""


def explain(model: ModelFile, table: TableLike, top: int | None = None) -> pd.DataFrame:
    """`Model.explain`."""
    import pandas as pd

    found = (
        effects
        for rows, _ in model.read(table, identify=False)
        for effects in explain_rows(model, rows, top)
    )
    records = [(row, *effect) for row, effects in enumerate(found) for effect in effects]
    frame = pd.DataFrame(records, columns=["row", *Effect._fields])
    return frame.astype({"row": "int64", "effect": "float64"})


def important_columns(model: ModelFile, rows: pa.Table, count: int) -> dict[str, pa.Array]:
    """The columns that `score` adds. They are null where fewer things moved a row."""
    found = list(explain_rows(model, rows, count))
    types = {"field": pa.large_string(), "value": pa.large_string(), "effect": pa.float32()}
    return {
        f"important_{rank + 1}_{part}": pa.array(
            [getattr(row[rank], part) if rank < len(row) else None for row in found], kind
        )
        for rank in range(count)
        for part, kind in types.items()
    }


def explain_rows(
    model: ModelFile, rows: pa.Table, top: int | None = None
) -> Iterator[list[Effect]]:
    """Each row's effects, largest first, for rows that were read as `model.inputs` says."""
    if top is not None and not (isinstance(top, Integral) and 1 <= top <= MAX_IMPORTANT_FIELDS):
        raise TextopError(
            f"Ask for 1 to {MAX_IMPORTANT_FIELDS} important fields a row, not {top!r}."
        )
    if not can_explain(model):
        raise TextopError(
            "This file gives no number or probability that a field could move, so it has no "
            "important fields. Use a model from `train`."
        )
    blank = blank_row(model)
    with progress.task("Explaining rows", len(rows)) as advance:
        for batch in batches(rows.select(list(model.inputs)), _ROWS):
            rescorer = Rescorer(model, blank, batch)
            by_field = [
                _of_words(rescorer, name, top)
                if name in model.text_fields
                else _of_values(rescorer, name)
                for name in model.inputs
            ]
            for parts in zip(*by_field, strict=True):
                moved = [effect for part in parts for effect in part if effect.effect]
                yield sorted(moved, key=lambda effect: -abs(effect.effect))[:top]
            advance(len(batch))


def _of_values(rescorer: Rescorer, field: str) -> list[list[Effect]]:
    rows = range(len(rescorer.rows))
    shifts = rescorer.shifts(field, rows, rescorer.blank[field].to_pylist() * len(rows))
    values = map(_shown, as_written(rescorer.rows[field], rescorer.model.inputs[field]).to_pylist())
    effects = rescorer.effects(rows, shifts).tolist()
    return [[Effect(field, *pair, [])] for pair in zip(values, effects, strict=True)]


def _of_words(rescorer: Rescorer, field: str, top: int | None) -> list[list[Effect]]:
    model = rescorer.model
    # Every text of a row is read again with each word that is left out of one of them.
    texts = [rescorer.rows[name] for name in model.text_fields]
    sizes = sum(pc.binary_length(text).fill_null(0).to_numpy() for text in texts)
    searched = pc.if_else(sizes <= MAX_SEARCHED_BYTES, rescorer.rows[field], "")
    with checking("schema"):
        passages = read_passages(searched, text_options(model, field))
    allowed = np.maximum(_BYTES // (sizes + 1), max(_LEAST_WORDS, 2 * (top or 0))).tolist()
    searches = []
    for row, (passage, most) in enumerate(zip(passages, allowed, strict=True)):
        words = [*passage.words.values()]
        if len(words) > most + _SCREENING_COST:
            words = promising_words(rescorer, field, row, passage)[:most]
        searches.append(search(passage, words, _LEADERS, most // 2))
    found = _run(searches, passages, rescorer, field)
    # Where no one word is needed, as when each of several would do, the whole text may be.
    whole = rescorer.shifts(field, range(len(passages)), [""] * len(passages))
    explained = []
    for row, passage in enumerate(passages):
        shifts = {cut: shift for cut, shift in found[row].items() if shift}
        effects = rescorer.effects([row], [*shifts.values()] or [whole[row]]).tolist()
        named = [(passage.written(*cut[0]), passage.spans(cut)) for cut in shifts]
        pairs = zip(named or [("(the whole text)", [])], effects, strict=True)
        explained.append([Effect(field, value, effect, spans) for (value, spans), effect in pairs])
    return explained


def _run(
    searches: list[PhraseSearch], passages: list[Passage], rescorer: Rescorer, field: str
) -> list[Shifts]:
    """Side by side, with one pass of the model for each round of questions."""

    def join(asked: dict[int, list[Cut]]) -> tuple[Any, Any]:
        rows = [row for row, cuts in asked.items() for _ in cuts]
        texts = [passages[row].without(cut) for row, cuts in asked.items() for cut in cuts]
        return (rows, texts), lambda shifts: {r: [*islice(shifts, len(asked[r]))] for r in asked}

    rounds = in_rounds(searches, join)
    return complete(rounds, lambda cuts: iter(rescorer.shifts(field, *cuts).tolist()))


def _shown(value: str | float | bool | None) -> str:
    return "(missing)" if value in (None, "") or value != value else spell_category(value)
