"""Writing tables."""

from textop.tables.writing.formats import write_table

__all__ = ["write_table"]
