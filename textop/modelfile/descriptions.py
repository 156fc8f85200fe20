"""The parts of the metadata that scoring doesn't need, checked when they are first read.

Anyone may have written a file, so nothing in it is used before its type and size are known.
"""

import base64
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import ConfigDict, Field, StrictBool, TypeAdapter, model_validator

from textop.modelfile.file import ModelFile
from textop.modelfile.metadata import BlockInfo, checking
from textop.schema import Options, TextOptions

_Number = Annotated[float, Field(strict=True)]
_Count = Annotated[int, Field(strict=True, ge=0)]
_HOLDS_IN_FORMAT_1 = {
    **dict.fromkeys(["counts", "presence", "frequency", "tfidf", "entities"], "terms"),
    **{"chars": "fragments", "category": "levels", "stats": "embedding"},
}


class _Part(Options):
    model_config = ConfigDict(extra="ignore")


class WordVectors(_Part):
    words: list[str]
    dimensions: int = Field(ge=1)
    values: str
    """Base64 of float16, a word at a time."""

    def matrix(self) -> np.ndarray:
        with checking("wordVectors"):
            numbers = np.frombuffer(base64.b64decode(self.values, validate=True), "<f2")
            matrix = numbers.reshape(len(self.words), self.dimensions)
            return np.asarray_chkfinite(matrix, np.float32)


class Description(_Part):
    """What textop understands of `Step.describe`."""

    median: _Number | None = None
    top_words: list[list[str]] = []
    word_vectors: WordVectors | None = None


class _ClassRows(_Part):
    name: str | StrictBool = Field(alias="class")
    rows: _Count
    precision: _Number | None = None
    recall: _Number | None = None


class _Cut(_Part):
    option: str
    threshold: _Number
    precision: _Number | None
    recall: _Number | None
    flagged: _Number


class _Validation(_Part):
    rows: _Count
    metrics: dict[str, _Number | None]
    baseline: dict[str, _Number | None]
    interval: tuple[_Number, _Number] | None = None
    by_class: list[_ClassRows] = []
    cuts: list[_Cut] = []
    sure_share: _Number = 0
    sure_accuracy: _Number | None = None
    coverage: _Number = 0
    median_width: _Number = 0
    confusion_matrix: list[list[_Count]] = []

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        matrix = self.confusion_matrix
        sizes = {len(self.by_class), *([len(matrix), *map(len, matrix)] if matrix else [])}
        if len(sizes) > 1 or self.metrics.keys() != self.baseline.keys():
            raise ValueError
        return self


class _Leak(_Part):
    field: str


class _Cluster(_Part):
    cluster: str
    rows: _Count
    terms: list[str]
    traits: list[str]


_FINDINGS: dict[str, Any] = {
    "learner": str,
    "validation": _Validation,
    "decision": dict[str, _Number | list[_Number]],
    "weight": str,
    "leaks": list[_Leak],
    "clusters": list[_Cluster],
}


class DescribedBlock(NamedTuple):
    info: BlockInfo
    names: list[str]
    """Of its columns, without the field and the kind."""
    description: Description


def described_blocks(model: ModelFile) -> list[DescribedBlock]:
    blocks, start = [], 0
    with checking("blocks"):
        for info in model.metadata.blocks:
            full_names = model.feature_names[start : start + info.columns]
            names = [name[len(info.field) + 2 :].partition("__")[2] for name in full_names]
            description = Description.model_validate(info.model_extra)
            if len(names) != info.columns or len(description.top_words) not in (0, len(names)):
                raise ValueError
            if model.metadata.format_version < 2:
                info = info.model_copy(update={"holds": _HOLDS_IN_FORMAT_1.get(info.kind)})
            blocks.append(DescribedBlock(info, names, description))
            start += info.columns
    return blocks


def check_findings(model: ModelFile) -> None:
    """What `train` and `clusters` record, where the file has it."""
    for key, shape in _FINDINGS.items():
        with checking(key):
            if (given := (model.metadata.model_extra or {}).get(key)) is not None:
                TypeAdapter(shape).validate_python(given, by_name=False)


def text_options(model: ModelFile, field: str) -> TextOptions:
    with checking("schema"):
        options = model.schema.field(field).text or TextOptions()
    # In format 1, tags are words like any other.
    return options.model_copy(
        update={"markup": "keep"} if model.metadata.format_version < 2 else {}
    )
