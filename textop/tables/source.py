"""A table that can be read any number of times, whole or in batches, and always alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa

from textop.common.outputs import printable
from textop.errors import DataError, note, suggest
from textop.schema.spelling import comparable
from textop.tables.values.cells import Notation, Undecided
from textop.tables.values.conversion import (
    SPELT_TYPES,
    ValueType,
    as_cells,
    as_values,
    naming,
    shown_by,
)

BATCH_ROWS = 16_384
BATCH_BYTES = 2**21

Notations: TypeAlias = dict[str, Notation]
"""Each field's notation."""


class Chunk(NamedTuple):
    """Consecutive rows of some columns, as they are stored."""

    columns: Sequence[Any]
    rows: int


class Source(ABC):
    """A table's rows, wherever they are kept. `open_table` makes one.

    A field's notation is that of its first cell that shows one. Where a batch needs it before
    that cell has come, the rest of the table is searched first, so no batch is read another way.
    """

    columns: list[str]
    """The headers, trimmed."""
    index: Any = None
    """The rows' labels, if the table is a pandas DataFrame."""
    header_advice = ""
    """What to try when a column is not found, in case the header was misplaced."""
    keeps_types = True
    """False where cells have types but columns don't, so that a raw column is given as text."""
    usual_mark: str | None = None
    """The decimal mark that goes with the file's delimiter."""

    def __init__(self, form: str) -> None:
        self.given: Notation = {}
        """What the user has said of every field."""
        self.shown: dict[str, Notation] = {}
        """What each field's own cells have shown so far."""
        self.skipped: dict[str, int] = {}
        """How many rows of each sort were not data, once the table has been read."""
        self._form, self._has_told = form, False

    @abstractmethod
    def _chunks(self, positions: list[int]) -> Iterator[Chunk]:
        """All rows of the columns at `positions`, a bounded number at a time."""

    @property
    def description(self) -> str:
        """How the table was understood, as far as it has been read."""
        marks = {notation.get("decimal") for notation in (self.given, *self.shown.values())}
        skipped = "".join(f"; {rows} skipped" for rows in _counted(self.skipped))
        return self._form + (", decimal commas" if "," in marks else "") + skipped

    def present(self, names: Sequence[str]) -> list[str]:
        """Those of the fields that have a column, whatever its case and spacing."""
        headers = set(map(comparable, self.columns)) if names else set()
        return [name for name in names if comparable(name) in headers]

    def read(self, wanted: Mapping[str, ValueType], recorded: Notations | None = None) -> pa.Table:
        """All rows of the wanted columns, each converted to its type.

        `recorded` is what a model knows of its training table, for where this one shows nothing.
        """
        tables = list(self._tables(wanted, recorded or {}))
        if not wanted:
            return _no_columns(sum(map(len, tables)))
        return pa.concat_tables(tables) if tables[1:] else tables[0]

    def batches(
        self, wanted: Mapping[str, ValueType], recorded: Notations | None = None
    ) -> Iterator[pa.Table]:
        """What `read` gives, in one or more pieces, without holding it all in memory."""
        for table in self._tables(wanted, recorded or {}):
            for start in range(0, max(len(table), 1), BATCH_ROWS):
                yield table.slice(start, min(BATCH_ROWS, len(table) - start))

    def survey(self, wanted: Mapping[str, ValueType]) -> Notations:
        """What every row shows of the wanted fields' notations."""
        spelt = {name: kind for name, kind in wanted.items() if kind in SPELT_TYPES}
        for _ in self._cells(spelt) if spelt else ():
            pass
        return self.shown

    def notations(self, wanted: Mapping[str, ValueType]) -> Notations:
        """For a model to record. Numbers have a decimal point unless the table shows a comma."""
        known = self._known(wanted).items()
        return {n: {"decimal": "."} | own for n, own in known if wanted[n] == "number"} | {
            n: {"dateOrder": own["dateOrder"]} for n, own in known if "dateOrder" in own
        }

    def _known(self, wanted: Mapping[str, ValueType]) -> Notations:
        """Each field's own notation, with the decimal mark that the number fields share."""
        own = {name: self.shown.get(name, self.given) for name in wanted}
        marks = {own[name].get("decimal", "") for name in wanted if wanted[name] == "number"} - {""}
        shared = {"decimal": marks.pop()} if len(marks) == 1 else {}
        return {name: shared | own[name] for name in wanted}

    def _tables(self, wanted: Mapping[str, ValueType], recorded: Notations) -> Iterator[pa.Table]:
        settled: Notations = {}
        if not self.keeps_types:
            wanted = {name: "text" if kind == "raw" else kind for name, kind in wanted.items()}

        def converted(name: str, cells: Any, first_row: int) -> Any:
            nonlocal settled
            kind = wanted[name]
            # A model's unit is binding, since the same number in another unit is another input.
            unit = {key: value for key, value in recorded.get(name, {}).items() if key == "unit"}
            own = self.shown.get(name, self.given) | unit
            with naming(name, first_row):
                try:
                    return as_values(cells, settled.get(name, {}) | own, kind)
                except Undecided:
                    settled = self._settled(wanted, recorded)
                    return as_values(cells, settled[name] | unit, kind)

        for first_row, rows, columns in self._cells(wanted):
            values = [converted(name, cells, first_row) for name, cells in columns.items()]
            yield pa.Table.from_arrays(values, list(wanted)) if wanted else _no_columns(rows)
        self._tell_of_skipped_rows()

    def _cells(self, wanted: Mapping[str, ValueType]) -> Iterator[tuple[int, int, dict[str, Any]]]:
        """At least one chunk, with its first row's number, once `shown` has learned from it."""
        first_row, chunks = 1, self._chunks(self._positions(wanted))
        for chunk in _with_rows(chunks, Chunk([[]] * len(wanted), 0)):
            columns = {}
            for column, (name, kind) in zip(chunk.columns, wanted.items(), strict=True):
                with naming(name, first_row):
                    cells, known = as_cells(column, kind, name), self.shown.get(name, self.given)
                columns[name], self.shown[name] = shown_by(cells, kind, known)
            yield first_row, chunk.rows, columns
            first_row += chunk.rows

    def _settled(self, wanted: Mapping[str, ValueType], recorded: Notations) -> Notations:
        """The table's notations, then the model's, unless its mark goes against the delimiter."""
        self.survey(wanted)
        own, settled = self._known(wanted), {}
        for name in wanted:
            known = {"usual": self.usual_mark or ".", **recorded.get(name, {})}
            if self.usual_mark and known.get("decimal", self.usual_mark) != self.usual_mark:
                del known["decimal"]
                known["usual"] = ""
            settled[name] = known | own[name]
        return settled

    def _tell_of_skipped_rows(self) -> None:
        inside = {kind: count for kind, count in self.skipped.items() if "header" not in kind}
        if not self._has_told and (counted := _counted(inside)):
            note(f"Skipped {' and '.join(counted)}. --all-rows reads every row as data.")
        self._has_told = True

    def _positions(self, wanted: Mapping[str, ValueType]) -> list[int]:
        try:
            return [position_of(name, self.columns) for name in wanted]
        except DataError as error:
            raise DataError(f"{error}{self.header_advice}", field=error.field) from None


def position_of(name: str, headers: list[str]) -> int:
    """Where the field `name` is: under that header, or one that differs in case or spacing."""
    wanted = comparable(name)
    if headers.count(name) == 1:
        return headers.index(name)
    alike = [at for at, header in enumerate(headers) if comparable(header) == wanted]
    if len(alike) == 1:
        return alike[0]
    if alike:
        message = f'The table has {len(alike)} columns called "{name}". Rename all but one.'
    else:
        message = f'The table has no column "{name}". {suggest(name, headers) if headers else ""}'
    raise DataError(printable(message.strip()), field=name)


def column_names(headers: Sequence[object]) -> list[str]:
    return [str(header).strip() or f"column {at}" for at, header in enumerate(headers, 1)]


def _with_rows(chunks: Iterator[Chunk], empty: Chunk | None) -> Iterator[Chunk]:
    """Those that have rows. If none has, an empty one still gives the columns' types."""
    for chunk in chunks:
        if chunk.rows:
            yield chunk
        empty = None if chunk.rows else empty and chunk
    if empty:
        yield empty


def _counted(skipped: Mapping[str, int]) -> list[str]:
    """Each sort of row is a phrase with a place for the noun, such as "empty {}"."""
    return [f"{n:,} {kind.format('rows' if n > 1 else 'row')}" for kind, n in skipped.items() if n]


def _no_columns(rows: int) -> pa.Table:
    return pa.table({"": pa.nulls(rows)}).select([])
