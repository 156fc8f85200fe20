"""Schemas from files and from Python values."""

import os
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import TypeAdapter

from textop.errors import SchemaError
from textop.schema.documents import check_nesting, read_document
from textop.schema.fields import Field, Schema

SchemaLike: TypeAlias = Schema | str | os.PathLike[str] | list[Any] | dict[str, Any]


def load_schema(source: SchemaLike) -> Schema:
    """A schema from a JSON or YAML file, a list of fields, or ThingWorx's REST form."""
    given: Any = read_document(Path(source)) if isinstance(source, str | os.PathLike) else source
    if isinstance(given, dict) and "rows" in given:
        given = given["rows"]
    if not isinstance(given, list | tuple) or not given:
        raise SchemaError(
            'A schema is a list of fields, such as [{"fieldName": "notes", "opType": "TEXT"}]. '
            "`textop detect DATA` prints one to start from."
        )
    check_nesting(given)
    return Schema(Field.parse(field, _label(field, at)) for at, field in enumerate(given, 1))


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a schema file, for editors and validators."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "textop dataset schema",
        **TypeAdapter(list[Field]).json_schema(),
    }


def _label(field: Any, position: int) -> str:
    name = field.get("fieldName") if isinstance(field, dict) else None
    return name[:100] if isinstance(name, str) and name else f"Field {position} of the schema"
