"""The one way in for every table."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Union, get_args

import pyarrow as pa

from textop.errors import DataError
from textop.tables.formats.delimited import DelimitedSource
from textop.tables.formats.dialect import Quotes
from textop.tables.formats.files import File, reading
from textop.tables.formats.jsonlines import JsonLinesSource
from textop.tables.formats.memory import MemorySource, RecordSource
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
    all_rows: bool = False,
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
    _check("--quotes", quotes, get_args(Quotes))
    if isinstance(data, str | os.PathLike):
        with reading(os.fspath(data), pa.ArrowException):
            file = File.locate(os.fspath(data))
            source = _open_file(file, encoding, delimiter, quotes, header_row, sheet, all_rows)
    else:
        source = _open_object(data, all_rows)
    source.given = {k: v for k, v in {"decimal": decimal, "dateOrder": date_order}.items() if v}
    return source


def open_aligned(data: TableLike) -> Source:
    """For a result that is matched to its rows by position: a table in memory keeps them all."""
    return open_table(data, all_rows=not isinstance(data, str | os.PathLike))


def _open_file(
    file: File,
    encoding: str | None,
    delimiter: str | None,
    quotes: Quotes | None,
    header_row: int | None,
    sheet: str | None,
    all_rows: bool,
) -> Source:
    """Each format's library is imported only when it is needed."""
    if file.path.is_dir() or file.suffix == ".parquet" or file.head(5) == b"PAR1\x15":
        from textop.tables.formats.parquet import ParquetSource

        return ParquetSource(file)
    if file.suffix == ".onnx":
        raise DataError(f"{file.name} is a model, not a table. Put the model first.")
    if file.head(4) in _WORKBOOK_SIGNATURES:
        from textop.tables.formats.excel import ExcelSource

        return ExcelSource(file, sheet, header_row, all_rows)
    encoding = encoding or file.encoding()
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise DataError(f'There is no encoding "{encoding}". Try utf-8 or cp1252.') from None
    if file.suffix in (".jsonl", ".ndjson", ".json") or file.head(64).lstrip().startswith(b'{"'):
        return JsonLinesSource(file, encoding)
    return DelimitedSource(file, encoding, delimiter, quotes, header_row, all_rows)


def _open_object(data: Any, all_rows: bool) -> Source:
    if isinstance(data, list | tuple):
        return RecordSource(data)
    if isinstance(data, pa.RecordBatch | pa.RecordBatchReader):
        data = pa.table(data)
    is_table = hasattr(type(data), "columns") and hasattr(type(data), "__len__")
    if is_table or isinstance(data, Mapping):
        return MemorySource(data, all_rows)
    raise DataError(
        "Expected a table with named columns: a path, a pandas, Polars or Arrow table, "
        f"a dict of columns or a list of dicts, not a {type(data).__name__}."
    )


def _check(option: str, given: str | None, choices: tuple[str, ...]) -> None:
    if given is not None and given not in choices:
        raise DataError(f"{option} must be {' or '.join(map(repr, choices))}, not {given!r}.")
