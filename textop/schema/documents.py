"""JSON and YAML files as plain values, of bounded depth and size."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from textop.common.outputs import printable
from textop.errors import SchemaError

MAX_NESTING = 32
MAX_ALIASED_VALUES = 200_000
MAX_BYTES = 2**28

_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_YAML_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_TOO_DEEP = f"The schema is nested more than {MAX_NESTING} levels deep. Flatten it."


def read_document(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES >> 20} MB. Is it the table, not the schema?")
        if path.suffix.lower() in (".yaml", ".yml"):
            return _parse_yaml(content)
        return json.loads(content, object_pairs_hook=_mapping)
    except OSError as error:
        raise SchemaError(f"Can't read the schema {path}: {error.strerror}.") from None
    except RecursionError:
        raise SchemaError(_TOO_DEEP) from None
    except UnicodeError:
        raise SchemaError(f"The schema {path} is not in UTF-8. Save it as UTF-8.") from None
    except ValueError as error:
        raise SchemaError(printable(f"Can't read the schema {path}: {error}")) from None


def check_nesting(document: Any) -> None:
    level = [document]
    for _ in range(MAX_NESTING):
        inside = (
            value
            for parent in level
            for value in (parent.values() if isinstance(parent, dict) else parent)
        )
        # A list that appears many times is looked into once.
        level = list({id(v): v for v in inside if isinstance(v, dict | list | tuple)}.values())
        if not level:
            return
    raise SchemaError(_TOO_DEEP)


def _mapping(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f'the key "{key[:100]}" is given twice in one block. Remove one.')
        mapping[key] = value
    return mapping


def _parse_yaml(content: bytes) -> Any:
    """YAML's own types would turn the category `no` into false, and 007 into 7.

    Here the items of a list stay as written, and other values are typed as JSON would type them.
    """
    import yaml

    class Loader(yaml.BaseLoader):
        room = len(content) + MAX_ALIASED_VALUES  # without aliases, values are fewer than bytes

        def construct_object(self, node: Any, deep: bool = False) -> Any:
            self.constructed_objects.clear()  # so that each use of an alias counts
            self.room -= 1 + len(node.value) // 100
            if self.room < 0:
                raise ValueError(f"its aliases repeat over {MAX_ALIASED_VALUES:,} values.")
            return super().construct_object(node, deep)

        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            plain = {key.value for key, value in node.value if getattr(value, "style", 1) is None}
            pairs = _mapping(self.construct_pairs(node)).items()
            return _merged({key: _typed(value) if key in plain else value for key, value in pairs})

    try:
        return yaml.load(content, Loader)
    except (yaml.YAMLError, OverflowError) as error:
        raise ValueError(error) from None
    except TypeError:
        raise ValueError("a key is not a word.") from None


def _typed(scalar: str) -> Any:
    if _JSON_NUMBER.fullmatch(scalar):
        return json.loads(scalar)
    return _YAML_CONSTANTS.get(scalar.lower(), scalar)


def _merged(mapping: dict[str, Any]) -> dict[str, Any]:
    """With the keys that `<<: *defaults` brings in."""
    defaults = mapping.pop("<<", [])
    for block in defaults if isinstance(defaults, list) else [defaults]:
        if not isinstance(block, dict):
            raise ValueError('"<<" must be followed by a block of keys.')
        mapping = block | mapping
    return mapping
