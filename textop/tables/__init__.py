"""Tables in and out: files and data frames become Arrow columns of a few known types."""

from textop.tables.opening import TableLike, open_aligned, open_table
from textop.tables.source import Notations, Source
from textop.tables.values.conversion import STRING_TYPES, ValueType, convert, text_fields
from textop.tables.writing import as_frame, write_table

__all__ = [
    "STRING_TYPES",
    "Notations",
    "Source",
    "TableLike",
    "ValueType",
    "as_frame",
    "convert",
    "open_aligned",
    "open_table",
    "text_fields",
    "write_table",
]
