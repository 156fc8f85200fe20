"""Making and opening the one ONNX file."""

from __future__ import annotations

import json
import os
import re
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from textop.errors import ExportError, ModelFileError
from textop.graph.sessions import open_session
from textop.modelfile.file import FEATURES, PREDICTION, PROBABILITIES, SPARSE_FEATURES, ModelFile
from textop.modelfile.metadata import FORMAT_VERSION, KEY, Metadata
from textop.tables import STRING_TYPES

if TYPE_CHECKING:
    import onnx


MAX_FILE_BYTES = 2**31 - 1  # the limit of a protocol buffer
_METADATA_START = rb"\x72[\x80-\xff]*[\x00-\x7f]\n\x06textop"  # tag, length and key
_OWN_CHECKSUM = ',"metadataChecksum":'  # the last key, whose value covers all before it
_REMAKE = "Make one with `textop train` or `textop fit`."


def pack(graph: onnx.ModelProto, metadata: Metadata) -> tuple[bytes, Metadata]:
    """The bytes of a file, and its metadata with their checksum."""
    if graph.ByteSize() + len(metadata.model_dump_json()) > MAX_FILE_BYTES:
        raise ExportError(
            "The model is larger than the 2 GB that an ONNX file can hold. "
            "Lower maxVocabSize or the number of components."
        )
    body = graph.SerializeToString(deterministic=True)
    metadata = metadata.model_copy(update={"checksum": (len(body), zlib.crc32(body))})
    # Protocol buffers that are laid end to end are read as one.
    described = metadata.model_dump_json()[:-1]
    described += f"{_OWN_CHECKSUM}{zlib.crc32(described.encode())}}}"
    ending = type(graph)(metadata_props=[{"key": KEY, "value": described}])
    return body + ending.SerializeToString(), metadata


def open_file(path: str | os.PathLike[str]) -> ModelFile:
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise ModelFileError(f"{path} is not an ONNX model: none is larger than 2 GB.")
        content = Path(path).read_bytes()
    except OSError as error:
        raise ModelFileError(f"Can't read the model {path}: {error.strerror}.") from None
    try:
        session = open_session(content)
        described = session.get_modelmeta().custom_metadata_map.get(KEY)
    except Exception:
        problem = "is not an ONNX model, or is cut short, or needs other files"
        raise ModelFileError(f"{path} {problem}. {_REMAKE}") from None
    if described is None:
        raise ModelFileError(f"{path} is an ONNX model, but not one of textop's. {_REMAKE}")
    model = ModelFile(content, _parse(described, path), session)
    if _is_corrupted(model, described):
        raise ModelFileError(f"{path} is damaged: its checksum is wrong. Copy it again.")
    if not _describes_its_graph(model):
        raise ModelFileError(f"The metadata in {path} doesn't match its graph. {_REMAKE}")
    return model


def _parse(described: str, path: str | os.PathLike[str]) -> Metadata:
    try:
        given = json.loads(described)
        if given["formatVersion"] > FORMAT_VERSION:
            raise ModelFileError(
                f"{path} has format version {given['formatVersion']}, and this textop reads up to "
                f"{FORMAT_VERSION}. Upgrade textop."
            )
        return Metadata.model_validate(given)
    except (json.JSONDecodeError, ValidationError, KeyError, TypeError, RecursionError):
        raise ModelFileError(f"The metadata in {path} is damaged. {_REMAKE}") from None


def _is_corrupted(model: ModelFile, described: str) -> bool:
    """Changed bytes leave the metadata in its place. A tool that rewrites the file moves it."""
    covered, has_checksum, own = described.rpartition(_OWN_CHECKSUM)
    is_due = has_checksum or model.metadata.format_version > 1
    if is_due and own != f"{zlib.crc32(covered.encode())}}}":
        return True
    length, checksum = model.metadata.checksum or (0, 0)
    is_in_place = re.match(_METADATA_START, model.content[length : length + 20])
    return bool(is_in_place) and zlib.crc32(memoryview(model.content)[:length]) != checksum


def _describes_its_graph(model: ModelFile) -> bool:
    takes_string = {i.name: i.type == "tensor(string)" for i in model.session.get_inputs()}
    if takes_string != {name: kind in STRING_TYPES for name, kind in model.inputs.items()}:
        return False
    outputs = {output.name: output for output in model.session.get_outputs()}
    if any(info.output not in outputs for info in model.metadata.drift.values()):
        return False
    if FEATURES in outputs and outputs[FEATURES].shape[1:] != [len(model.feature_names)]:
        return False
    if PROBABILITIES in outputs:
        count = len(model.metadata.classes or [])
        tasks = ("classes", "labels", *["boolean"] * (count == 2))
        return model.metadata.task in tasks and outputs[PROBABILITIES].shape[1:] == [count]
    if PREDICTION in outputs:
        is_number = outputs[PREDICTION].type == "tensor(double)"
        return not model.is_transform and is_number == (model.metadata.task == "number")
    if sum(block.columns for block in model.metadata.blocks) != len(model.feature_names):
        return False
    return model.is_transform and (FEATURES in outputs or outputs.keys() >= set(SPARSE_FEATURES))
