"""JSON and YAML files as plain values, of bounded depth and size."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from textop.errors import SchemaError
from textop.outputs import printable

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

    # Without aliases, a file has fewer values than bytes.
    values_left = len(content) + MAX_ALIASED_VALUES

    def build(node: yaml.Node, *, as_written: bool = False) -> Any:
        nonlocal values_left
        values_left -= 1 + len(node.value) // 100
        if values_left < 0:
            raise ValueError(f"its aliases repeat over {MAX_ALIASED_VALUES:,} values. Use fewer.")
        if isinstance(node, yaml.ScalarNode):
            return node.value if as_written or node.style else _typed(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [build(item, as_written=True) for item in node.value]
        if not all(isinstance(key, yaml.ScalarNode) for key, _ in node.value):
            raise ValueError(f"a key near line {node.start_mark.line + 1} is not a word.")
        return _merged(_mapping((key.value, build(value)) for key, value in node.value))

    try:
        root = yaml.compose(content, yaml.BaseLoader)
    except (yaml.YAMLError, OverflowError) as error:
        raise ValueError(error) from None
    return root and build(root)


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
