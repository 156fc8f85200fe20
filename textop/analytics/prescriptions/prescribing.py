"""`prescribe`: each row as it is, beside the same row with its levers at their best."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from textop.analytics.options import class_position, direction
from textop.analytics.prescriptions.levers import Lever, LeversLike, read_levers
from textop.analytics.prescriptions.searching import best_settings
from textop.analytics.prescriptions.stages import Stages
from textop.common.threads import in_threads
from textop.errors import TextopError, suggest
from textop.graph.sessions import batches
from textop.model import Model, load
from textop.model.model import beside
from textop.modelfile.file import PREDICTION, PROBABILITIES
from textop.tables import TableLike, as_frame, open_table

if TYPE_CHECKING:
    import pandas as pd


def prescribe(
    model: Model | str | os.PathLike[str],
    table: TableLike,
    lever: LeversLike,
    *,
    maximize: bool | None = None,
    minimize: bool | None = None,
    goal_class: object = None,
    keep: Sequence[str] = (),
) -> pd.DataFrame:
    """Each row's `original_` and `optimized_` score and lever values. Other fields stay fixed.

    The score is the predicted number, or the probability of true or of `goal_class`.
    """
    sign, source = direction(maximize, minimize), open_table(table)
    found = prescribe_batches(model, source, lever, sign, goal_class, keep)
    return as_frame(found, source.index)


def prescribe_batches(
    model: Model | str | os.PathLike[str],
    table: TableLike,
    lever: LeversLike,
    sign: int,
    goal_class: object,
    keep: Sequence[str],
) -> Iterator[pa.Table]:
    model, source = model if isinstance(model, Model) else load(model), open_table(table)
    target = _target(model, goal_class)
    levers = read_levers(model, source, lever)
    output = PREDICTION if target is None else PROBABILITIES
    stages = Stages(model, [own.field for own in levers], output)

    def prescribed(rows: pa.Table) -> pa.Table:
        # The stages need rows. The whole file doesn't.
        run = stages.holding(rows) if len(rows) else lambda _: model.run(rows, [output])[0]
        return _prescribed(
            rows, levers, sign, run if target is None else lambda m: run(m)[:, target]
        )

    for rows, copied in model.read(source, keep):
        found = pa.concat_tables(in_threads(prescribed, batches(rows.select(list(model.inputs)))))
        yield beside(copied, dict(zip(found.column_names, found.columns, strict=True)))


def _target(model: Model, goal_class: object) -> int | None:
    """The class whose probability is the score; None for a number."""
    about = model.metadata
    if about.goal is None:
        raise TextopError("This file has no goal to improve. Use a model from `train`.")
    if goal_class is None and about.task in ("classes", "labels"):
        raise TextopError(
            f"{about.goal}: name the class to make more or less likely with --goal-class. "
            + suggest("", map(str, about.classes or []))
        )
    if goal_class is None:
        return 1 if about.task == "boolean" else None
    return class_position(about.goal, about.classes, goal_class)


def _prescribed(
    rows: pa.Table, levers: list[Lever], sign: int, score: Callable[[pa.Table], np.ndarray]
) -> pa.Table:
    def merit(settings: np.ndarray) -> np.ndarray:
        pairs = zip(levers, settings.T, strict=True)
        return sign * score(pa.table({lever.field: lever.column(own) for lever, own in pairs}))

    own = np.column_stack([lever.settings(rows[lever.field]) for lever in levers])
    settings, merits = best_settings(levers, own, merit)
    original = score(rows.select([lever.field for lever in levers]))
    columns = {"original_score": original, "optimized_score": sign * merits}
    for lever, best in zip(levers, settings.T, strict=True):
        name = "score_value" if lever.field == "score" else lever.field
        columns |= {f"original_{name}": rows[lever.field], f"optimized_{name}": lever.column(best)}
    return pa.table(columns)
