"""Schemas from files and from Python values."""

import json
import os
from pathlib import Path
from typing import Any, TypeAlias

from textop.errors import SchemaError
from textop.schema.fields import Field, Schema

SchemaLike: TypeAlias = Schema | str | os.PathLike[str] | list[Any] | dict[str, Any]


def load_schema(source: SchemaLike) -> Schema:
    """A schema from a JSON or YAML file, a list of fields, or ThingWorx's REST form."""
    given: Any = _read(Path(source)) if isinstance(source, str | os.PathLike) else source
    if isinstance(given, dict) and "rows" in given:
        given = given["rows"]
    if not isinstance(given, list | tuple) or not given:
        raise SchemaError(
            'A schema is a list of fields, such as [{"fieldName": "notes", "opType": "TEXT"}]. '
            "`textop detect DATA` prints one to start from."
        )
    return Schema(Field.parse(field, _label(field, at)) for at, field in enumerate(given, 1))


def _read(path: Path) -> Any:
    import yaml

    parse = yaml.safe_load if path.suffix.lower() in (".yaml", ".yml") else json.loads
    try:
        return parse(path.read_bytes())
    except OSError as error:
        raise SchemaError(f"Can't read the schema {path}: {error.strerror}.") from None
    except (ValueError, yaml.YAMLError) as error:
        raise SchemaError(f"The schema {path} is not well formed: {error}") from None


def _label(field: Any, position: int) -> str:
    name = field.get("fieldName") if isinstance(field, dict) else None
    return name if isinstance(name, str) and name else f"Field {position} of the schema"
