"""What a model file says about itself: the JSON under the metadata key "textop"."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata as packages
from typing import TYPE_CHECKING, Any, Literal

from pydantic import ConfigDict, Field

from textop.errors import ModelFileError
from textop.schema import Options
from textop.schema.blocks import Holds
from textop.tables import ValueType

if TYPE_CHECKING:
    from textop.features import Transform
    from textop.registry import Registry

KEY = "textop"
FORMAT_VERSION = 2

_LIBRARIES = ("textop", "onnx", "onnxruntime", "numpy", "scipy", "scikit-learn")


class BlockInfo(Options):
    """A run of `featureNames`. Further keys are what its step describes."""

    model_config = ConfigDict(extra="allow")

    field: str
    kind: str
    columns: int = Field(ge=0)
    holds: Holds | None = None


class DriftInfo(Options):
    """How a field's words, categories or numbers that training didn't see are counted."""

    model_config = ConfigDict(extra="allow")

    output: str
    """The graph's output that has a boolean for each: true if it is unknown."""
    counts: Literal["words", "categories", "numbers"] = "words"
    training_share: float


class Metadata(Options):
    """Readers ignore keys that they don't know, so adding one needs no new format version."""

    model_config = ConfigDict(extra="allow")

    format_version: int = FORMAT_VERSION
    task: Literal["transform", "number", "boolean", "classes", "labels"] = "transform"
    fields: list[dict[str, Any]] = Field(alias="schema")
    inputs: dict[str, ValueType] = Field(min_length=1)
    """How each input of the graph is read from a table."""
    notations: dict[str, dict[str, str]] = {}
    """Each input's decimal mark, unit and date order in training, where it had them."""
    identifiers: list[str] = []
    """Fields that are copied to the output where the table has them."""
    feature_names: list[str]
    blocks: list[BlockInfo] = []
    goal: str | None = None
    classes: list[str] | list[bool] | None = None
    rows: int = 0
    """How many rows it was fitted on."""
    batch_rows: int | None = Field(None, ge=1)
    """The most rows to give the graph at a time."""
    drift: dict[str, DriftInfo] = {}
    fingerprints: str | None = Field(None, repr=False)
    """Base64 of a 32-bit hash of each distinct training row."""
    versions: dict[str, str] = {}
    checksum: tuple[int, int] | None = None
    """The length and the CRC-32 of the bytes that come before the metadata."""
    metadata_checksum: int | None = Field(None, exclude=True)

    @classmethod
    def of(cls, transform: Transform, registry: Registry, **more: Any) -> Metadata:
        schema = transform.schema
        return cls(
            fields=schema.as_given(),
            inputs=transform.inputs,
            notations=dict(transform.notations),
            identifiers=registry.identifiers(schema),
            feature_names=transform.names,
            blocks=[
                BlockInfo(
                    field=e.field,
                    kind=e.kind,
                    columns=len(e.step.names),
                    holds=e.step.holds,
                    **e.step.describe(),
                )
                for e in transform.encodings
            ],
            batch_rows=min(
                filter(None, (e.step.batch_rows for e in transform.encodings)), default=None
            ),
            versions={library: packages.version(library) for library in _LIBRARIES},
            **more,
        )


@contextmanager
def checking(part: str) -> Iterator[None]:
    """Whatever is wrong with a value inside, the fault is the file's."""
    try:
        yield
    except ValueError:
        raise ModelFileError(
            f'"{part}" in the model\'s metadata is damaged. '
            "Copy the file again, or make a new one with `textop train` or `textop fit`."
        ) from None
