"""Categories that training knew under another spelling, which would quietly count as new."""

from __future__ import annotations

from collections.abc import Sequence

import pyarrow as pa

from textop.errors import note
from textop.model.metadata import Metadata
from textop.schema.spelling import gist


class Respellings:
    """The values that have a column in a model, for each of its categorical fields."""

    def __init__(self, metadata: Metadata) -> None:
        self._known: dict[str, set[str]] = {}
        self._by_gist: dict[str, dict[str, str]] = {}
        start = 0
        for block in metadata.blocks:
            if block.kind == "category" and metadata.inputs.get(block.field) == "category":
                names = metadata.feature_names[start : start + block.columns]
                values = [name.removeprefix(f"{block.field}__is__") for name in names]
                self._known[block.field] = set(values)
                self._by_gist[block.field] = {gist(value): value for value in values}
            start += block.columns

    def point_out(self, rows: pa.Table, fields: Sequence[str]) -> list[str]:
        """Note the first respelling in each of these fields, and give the fields with none."""
        return [name for name in fields if name in self._known and not self._noted(rows, name)]

    def _noted(self, rows: pa.Table, field: str) -> bool:
        for value in rows[field].unique().to_pylist():
            is_new = value and value not in self._known[field]
            if is_new and (known := self._by_gist[field].get(gist(value))):
                note(
                    f'{field}: the model knows "{known}" but not "{value}", which counts as a new '
                    "category. If they are the same, spell it as the model does."
                )
                return True
        return False
