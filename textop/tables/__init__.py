"""Tables in and out: files and data frames become Arrow columns of a few known types."""

from textop.tables.conversion import ValueType, convert
from textop.tables.frames import as_frame
from textop.tables.opening import TableLike, open_table
from textop.tables.source import Source
from textop.tables.writing import write_table

__all__ = ["Source", "TableLike", "ValueType", "as_frame", "convert", "open_table", "write_table"]
