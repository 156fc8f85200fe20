"""A table that has been read and featurized once, for any number of analyses."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from textop.analytics.outcome import Outcome
from textop.analytics.variables import Variable, variables_of
from textop.datasets.dataset import Dataset, fields_beside, read_dataset
from textop.detection import schema_for
from textop.errors import check_whole, note
from textop.features import Block, FitContext, Transform, columns_to_fit
from textop.registry import Registry, registry_with
from textop.schema import SchemaLike
from textop.schema.spelling import spell
from textop.tables import Source, TableLike, open_table, text_fields


@dataclass(frozen=True, eq=False)
class Features:
    """Some rows, and the features that were fitted on them."""

    source: Source
    registry: Registry
    transform: Transform
    blocks: list[Block]
    table: pa.Table
    rows: np.ndarray
    """Where each row is in the source, from 0."""

    @staticmethod
    def fit(
        table: TableLike, schema: SchemaLike | None, seed: int, plugins: Iterable[object] | None
    ) -> Features:
        check_whole("seed", seed, 0, 2**31)
        registry, source = registry_with(plugins), open_table(table)
        fields = schema_for(source, schema)
        rows = source.read(columns_to_fit(fields, registry))
        transform, blocks = Transform.fit(
            fields, FitContext(rows, registry, seed, is_for_analysis=True)
        )
        return Features(
            source, registry, transform.spelt_as(source), blocks, rows, np.arange(len(rows))
        )

    def excerpts(self, rows: Sequence[int] | np.ndarray, size: int = 200) -> list[str]:
        """A line for each of these rows: its texts, or its values if it has no text."""

        def line(cells: dict[str, Any]) -> str:
            texts = " | ".join(filter(None, (cells[name] for name in self.text_fields)))
            values = (
                f"{name}: {spell(cell)}" for name, cell in cells.items() if cell not in (None, "")
            )
            return shorten(texts or ", ".join(values), size)

        chosen = self.table.select(list(self.transform.inputs)).take(np.asarray(rows, int))
        return [line(cells) for cells in chosen.to_pylist()]

    @cached_property
    def variables(self) -> list[Variable]:
        return variables_of(self.transform, self.blocks, self.table)

    @property
    def identifiers(self) -> list[str]:
        """The fields that name a row, of those that the table has."""
        return self.source.present(self.registry.identifiers(self.transform.schema))

    def labels(self, name: str) -> pa.ChunkedArray:
        """A further column of the source, in these rows."""
        return self.source.read({name: "category"})[name].take(self.rows)

    @property
    def text_fields(self) -> list[str]:
        return text_fields(self.transform.inputs)


@dataclass(frozen=True, eq=False)
class Study(Features):
    """The features of the rows that have a goal, and that goal."""

    outcome: Outcome
    data: Dataset

    @classmethod
    def of(
        cls,
        table: TableLike,
        goal: str,
        schema: SchemaLike | None = None,
        *,
        goal_class: object = None,
        bins: str = "quantile",
        seed: int = 0,
        plugins: Iterable[object] | None = None,
    ) -> Study:
        check_whole("seed", seed, 0, 2**31)
        registry, source = registry_with(plugins), open_table(table)
        fields = schema_for(source, schema, goal)
        data, row_count = read_dataset(source, fields, goal, registry)
        outcome = Outcome.of(data.goal, goal_class, bins)
        if without := row_count - len(data):
            note(f"{outcome.name}: left out {without:,} of {row_count:,} rows, which have no goal.")
        inputs = fields_beside(goal, fields, registry)
        transform, blocks = Transform.fit(
            inputs, FitContext(data.table, registry, seed, is_for_analysis=True)
        )
        transform = transform.spelt_as(source)
        return cls(source, registry, transform, blocks, data.table, data.goal.rows, outcome, data)


def shorten(text: str, size: int) -> str:
    """On one line, and cut to `size` characters."""
    line = " ".join(text[: 10 * size].split())
    return line if len(line) <= size else f"{line[: size - 1].rstrip()}…"
