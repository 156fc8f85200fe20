"""The one way in for every table."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Union, get_args

import pyarrow as pa

from textop.errors import DataError
from textop.tables.dialect import Quotes
from textop.tables.files import File, reading
from textop.tables.memory import MemorySource, RecordSource
from textop.tables.source import Source

if TYPE_CHECKING:
    import pandas
    import polars

TableLike: TypeAlias = Union[
    Source,
    str,
    os.PathLike[str],
    "pandas.DataFrame",
    "polars.DataFrame",
    pa.Table,
    Mapping[str, Any],
    Sequence[Mapping[str, Any]],
]

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_table(
    data: TableLike,
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    quotes: Quotes | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
) -> Source:
    """A table from a file, a folder of Parquet files, standard input ("-") or memory.

    Each option settles something that is otherwise worked out from the table.

    >>> open_table({"Hours": ["1,5", "NA"]}).read({"hours": "number"}).to_pydict()
    {'hours': [1.5, None]}
    """
    if isinstance(data, Source):
        return data
    _check("--decimal", decimal, (".", ","))
    _check("--date-order", date_order, ("dmy", "mdy"))
    if isinstance(data, str | os.PathLike):
        _check("--quotes", quotes, get_args(Quotes))
        with reading(os.fspath(data), pa.ArrowException):
            source = _open_path(os.fspath(data), encoding, delimiter, quotes, header_row, sheet)
    else:
        source = _open_object(data)
    if decimal or date_order:
        source.notation = replace(source.notation, decimal=decimal, date_order=date_order)
    return source


def _open_path(
    given: str,
    encoding: str | None,
    delimiter: str | None,
    quotes: Quotes | None,
    header_row: int | None,
    sheet: str | None,
) -> Source:
    """Each format's library is imported only when it is needed."""
    is_folder = given != "-" and Path(given).is_dir()
    file = File(Path(given).absolute(), given) if is_folder else File.locate(given)
    head = b"" if is_folder else file.head(64)
    if is_folder or file.suffix == ".parquet" or head.startswith(b"PAR1\x15"):
        from textop.tables.parquet import ParquetSource

        return ParquetSource(file)
    if file.suffix == ".onnx":
        raise DataError(f"{given} is a model, not a table. Give the model first, then the table.")
    if head.startswith(_WORKBOOK_SIGNATURES):
        from textop.tables.excel import ExcelSource

        return ExcelSource(file, sheet=sheet, header_row=header_row)
    if file.suffix in (".jsonl", ".ndjson", ".json") or head.lstrip().startswith(b'{"'):
        from textop.tables.jsonlines import JsonLinesSource

        return JsonLinesSource(file, encoding=encoding)
    from textop.tables.delimited import DelimitedSource

    return DelimitedSource(
        file,
        encoding=encoding,
        delimiter=delimiter,
        quotes=quotes or "double",
        header_row=header_row,
    )


def _open_object(data: Any) -> Source:
    if isinstance(data, list | tuple):
        return RecordSource(data)
    if isinstance(data, pa.Table | Mapping):
        return MemorySource(data)
    if isinstance(data, pa.RecordBatch | pa.RecordBatchReader):
        return MemorySource(pa.table(data))
    if hasattr(type(data), "columns") and hasattr(type(data), "__len__"):
        return MemorySource(data)
    raise DataError(
        "Expected a table with named columns: a path, a pandas, Polars or Arrow table, "
        f"a dict of columns or a list of dicts, not a {type(data).__name__}."
    )


def _check(option: str, given: str | None, choices: tuple[str, ...]) -> None:
    if given is not None and given not in choices:
        raise DataError(f"{option} must be {' or '.join(map(repr, choices))}, not {given!r}.")
