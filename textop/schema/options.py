"""The base of every block of settings, and plain messages for the mistakes made in them."""

import json
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import to_jsonable_python

from textop.common.outputs import printable
from textop.errors import SchemaError, suggest


class Options(BaseModel):
    """Settings spelt in camelCase in files and in snake_case in Python."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and cls.model_config["extra"] == "forbid":
            for key in given:
                if key not in cls.model_fields and key not in cls.known_keys():
                    raise ValueError(f'unknown key "{key}". {suggest(str(key), cls.known_keys())}')
        return given

    @model_validator(mode="after")
    def _can_be_saved(self) -> Self:
        """Keys of a plugin's own are not validated here, yet they go into the model file."""
        for key, value in (self.model_extra or {}).items():
            try:
                json.dumps(to_jsonable_python(value), allow_nan=False, ensure_ascii=False).encode()
            except (TypeError, ValueError):
                raise ValueError(f"{key}: give a value that JSON can hold.") from None
        return self

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def parse(cls, given: Any, where: str) -> Self:
        """Validate `given`, or raise a SchemaError that starts with `where`."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise SchemaError(printable(f"{where}: {_explain(error)}")) from None

    def as_given(self) -> dict[str, Any]:
        """The keys that were set, as a schema file spells them."""
        return self.model_dump(mode="json", exclude_unset=True)


def _explain(error: ValidationError) -> str:
    # A union fails once for each of its members; the one that got furthest says the most.
    problems = error.errors()
    problem = max(problems, key=lambda p: (p["type"] == "value_error", len(p["loc"])))
    path = ".".join(str(part) for part in problem["loc"] if not _is_type_name(part))
    if problem["type"] == "value_error":
        message = problem["msg"].removeprefix("Value error, ")
    elif problem["type"] == "missing":
        message = "this key is required."
    else:
        given = problem["input"]
        shown = repr(given)[:60] if isinstance(given, str | float | int | None) else "that"
        message = f"{problem['msg'].replace('Input should', 'should')}, not {shown}."
    return f"{path}: {message}" if path else message


def _is_type_name(part: str | int) -> bool:
    return isinstance(part, str) and (
        "[" in part or part[:1].isupper() or part in ("str", "int", "float", "constrained-int")
    )
