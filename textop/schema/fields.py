"""Fields and schemas, in the layout of ThingWorx Analytics metadata."""

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, Literal, Self

import pydantic
from pydantic import ConfigDict, field_validator, model_validator

from textop.errors import SchemaError, suggest
from textop.schema.options import Options
from textop.schema.spelling import comparable, spell_category
from textop.schema.text import TextOptions

_Category = str | bool | int | float


class Range(Options):
    """The values a number may take, as a lever."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min ({self.min:g}) is above max ({self.max:g}). Swap them.")
        return self


class Field(Options):
    """One column of a table. A plugin's opType may read further keys of its own."""

    model_config = ConfigDict(extra="allow")

    name: str = pydantic.Field(alias="fieldName", min_length=1, coerce_numbers_to_str=True)
    """The column's header."""
    data_type: Literal["STRING", "DOUBLE", "INTEGER", "LONG", "BOOLEAN", "DATETIME"] = "STRING"
    """How the source stores the values."""
    op_type: str
    """How the values are used: a registered opType."""
    values: list[str] | None = None
    """The categories, in order."""
    range: Range | None = None
    time_sampling_interval: float | None = None
    is_static: bool | None = None
    text: TextOptions | None = None
    calendar: bool | None = None
    """Whether a TEMPORAL field also gives the features that a DATE does."""
    separator: str = pydantic.Field("|", min_length=1, max_length=1)
    """The character between the labels of a LABELS field."""

    @model_validator(mode="before")
    @classmethod
    def _read_rest_form(cls, given: Any) -> Any:
        """ThingWorx's REST rows have a flat min and max, and write an absent value as ""."""
        if not isinstance(given, dict):
            return given
        # An empty text block is not absent: it asks for the defaults.
        given = {
            key: value
            for key, value in given.items()
            if value not in ("", None, []) and (key, value) != ("range", {})
        }
        if bounds := {key: given.pop(key) for key in ("min", "max") if key in given}:
            given["range"] = given.get("range") or bounds
        return given

    @field_validator("op_type", "data_type", mode="before")
    @classmethod
    def _upper_case(cls, name: Any) -> Any:
        return name.upper() if isinstance(name, str) else name

    @field_validator("values", mode="before", json_schema_input_type=list[_Category] | None)
    @classmethod
    def _spell_values(cls, values: Any) -> Any:
        if isinstance(values, dict) and isinstance(values.get("rows"), list):
            # The REST form nests a one-column table.
            rows = values["rows"]
            values = [next(iter(r.values()), None) if isinstance(r, dict) else r for r in rows]
        if not isinstance(values, list):
            return values
        return [spell_category(v) if isinstance(v, _Category) else v for v in values] or None

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        for key in self.model_extra or {}:
            if key in TextOptions.known_keys():
                raise ValueError(f'"{key}" belongs inside the field\'s "text" block.')
            if get_close_matches(key[:100], self.known_keys(), cutoff=0.75):
                raise ValueError(f'unknown key "{key}". {suggest(key, self.known_keys())}')
        if repeated := _repeated(self.values or []):
            raise ValueError(f'values: "{repeated[0]}" is listed twice. Remove one.')
        return self


class Schema(tuple[Field, ...]):
    """The fields of a table, in order."""

    def __new__(cls, fields: Iterable[Field]) -> Self:
        schema = super().__new__(cls, fields)
        if repeated := _repeated(schema.names):
            raise SchemaError(f'The schema names the field "{repeated[0]}" twice. Remove one.')
        return schema

    @property
    def names(self) -> list[str]:
        return [field.name for field in self]

    def field(self, name: str) -> Field:
        """The field called `name`; failing that, the only one that differs in case or padding."""
        alike = [field for field in self if comparable(field.name) == comparable(name)]
        exact = [field for field in alike if field.name == name]
        if exact or len(alike) == 1:
            return (exact or alike)[0]
        raise SchemaError(f'There is no field "{name}". {suggest(name, self.names)}')

    def as_given(self) -> list[dict[str, Any]]:
        """The schema as a JSON file holds it."""
        return [field.as_given() for field in self]


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
