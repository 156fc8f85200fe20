"""The user's own names, given in the schema or in a file."""

import json
from pathlib import Path

import pyarrow as pa
import yaml
from pydantic import TypeAdapter, ValidationError

import textop
from textop.plugin import SchemaError, Text
from textop_entities.names import MOST_WORDS, NONE, NameFinder
from textop_entities.sources import Member, Source

SHAPE = 'a list of names for each class, as in {"part": ["main valve"]}'
_MOST_NAMES = 1_000_000


def listed_source(given: dict[str, list[str]] | str, text: Text) -> Source:
    """Names are read as the field's rows are, so their case and punctuation matter no more."""
    by_class = _read(Path(given)) if isinstance(given, str) else given
    pairs = [(group, name.strip()) for group, names in by_class.items() for name in names]
    if not 0 < len(pairs) <= _MOST_NAMES:
        raise SchemaError(f"entities: list 1 to {_MOST_NAMES:,} names, not {len(pairs):,}.")
    spellings = pa.array([name for _, name in pairs], pa.large_string())
    finder, which = NameFinder.of(text.like(spellings).words())
    members: dict[tuple[int, str], Member] = {}
    for thing, (group, name) in zip(which.tolist(), pairs, strict=True):
        if not group:
            raise SchemaError(f'entities: the name "{name[:80]}" has no class. Give it one.')
        if thing == NONE:
            raise SchemaError(
                f'entities: the name "{name[:80]}" in the class "{group}" can never match. '
                f"A name is 1 to {MOST_WORDS} words of at most 64 characters each. Remove it."
            )
        members.setdefault((thing, group), Member(thing, group, name))
    return Source(finder, list(members.values()))


def _read(path: Path) -> dict[str, list[str]]:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise SchemaError(
            f'entities: there is no file "{path}". Give its path from the working folder, '
            'or list the names in place, as in {"show": ["Game of Thrones"]}.'
        )
    if suffix not in (".json", ".yaml", ".yml", ".txt"):
        table = textop.open_table(path).read({"class": "category", "name": "text"})
        grouped = table.filter(table["name"].is_valid()).group_by("class", use_threads=False)
        return dict(zip(*grouped.aggregate([("name", "list")]).to_pydict().values(), strict=True))
    try:
        content = path.read_text("utf-8-sig")
        if suffix == ".txt":
            return {path.stem: [line for line in content.splitlines() if line.strip()]}
        # BaseLoader leaves every value as text, so that the name "No" is not read as false.
        parsed = json.loads(content) if suffix == ".json" else yaml.load(content, yaml.BaseLoader)
        return TypeAdapter(dict[str, list[str]]).validate_python(parsed)
    except ValidationError:
        problem = f"it should hold {SHAPE}"
    except UnicodeError:
        problem = "it is not in UTF-8"
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        problem = " ".join(str(error).split())
    raise SchemaError(f'entities: the file "{path}" can\'t be read: {problem}. Correct it.')
