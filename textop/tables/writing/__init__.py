"""Writing tables."""

from textop.tables.writing.formats import write_table
from textop.tables.writing.plain import as_frame

__all__ = ["as_frame", "write_table"]
