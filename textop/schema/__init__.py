"""What each column of a table is, and how it is to be used."""

from textop.schema.fields import Field, Range, Schema
from textop.schema.loading import SchemaLike, json_schema, load_schema
from textop.schema.options import Options
from textop.schema.text import FeatureSpec, Pattern, TextOptions

__all__ = [
    "FeatureSpec",
    "Field",
    "Options",
    "Pattern",
    "Range",
    "Schema",
    "SchemaLike",
    "TextOptions",
    "json_schema",
    "load_schema",
]
