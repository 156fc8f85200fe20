"""A schema worked out from a table's values."""

from textop.detection.schemas import Names, detect, schema_for

__all__ = ["Names", "detect", "schema_for"]
