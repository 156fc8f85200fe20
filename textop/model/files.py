"""Making and opening the one ONNX file."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from textop.errors import ExportError, ModelFileError
from textop.graph.sessions import open_session
from textop.model.metadata import FORMAT_VERSION, KEY, Metadata
from textop.model.model import FEATURES, PREDICTION, PROBABILITIES, SPARSE_FEATURES, Model

if TYPE_CHECKING:
    import onnx


MAX_FILE_BYTES = 2**31 - 1  # the limit of a protocol buffer


def package(graph: onnx.ModelProto, metadata: Metadata) -> Model:
    """A graph and its metadata as a model, ready to be checked and saved."""
    graph.metadata_props.add(key=KEY, value=metadata.model_dump_json())
    if graph.ByteSize() > MAX_FILE_BYTES:
        raise ExportError(
            "The model is larger than the 2 GB that an ONNX file can hold. "
            "Lower maxVocabSize or the number of components."
        )
    return Model(graph.SerializeToString(deterministic=True), metadata)


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model or a transform that textop saved. It needs none of the plugins that made it."""
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise ModelFileError(f"{path} is not an ONNX model: none is larger than 2 GB.")
        content = Path(path).read_bytes()
    except OSError as error:
        raise ModelFileError(f"Can't read the model {path}: {error.strerror}.") from None
    remake = "Make one with `textop train` or `textop fit`."
    try:
        session = open_session(content)
    except Exception:
        raise ModelFileError(f"{path} is not an ONNX model, or is cut short, or needs other files. {remake}") from None
    described = session.get_modelmeta().custom_metadata_map.get(KEY)
    if described is None:
        raise ModelFileError(f"{path} is an ONNX model, but not one of textop's. {remake}")
    try:
        given = json.loads(described)
        if given["formatVersion"] > FORMAT_VERSION:
            raise ModelFileError(
                f"{path} has format version {given['formatVersion']}, and this textop reads up to "
                f"{FORMAT_VERSION}. Upgrade textop."
            )
        model = Model(content, Metadata.model_validate(given), session)
    except (json.JSONDecodeError, ValidationError, KeyError, TypeError, RecursionError):
        raise ModelFileError(f"The metadata in {path} is damaged. {remake}") from None
    if not _describes_its_graph(model):
        raise ModelFileError(f"The metadata in {path} doesn't match its graph. {remake}")
    return model


def _describes_its_graph(model: Model) -> bool:
    takes_string = {i.name: i.type == "tensor(string)" for i in model.session.get_inputs()}
    if takes_string != {name: kind in ("text", "category") for name, kind in model.inputs.items()}:
        return False
    outputs = {output.name: output for output in model.session.get_outputs()}
    if any(info.output not in outputs for info in model.metadata.drift.values()):
        return False
    if FEATURES in outputs and outputs[FEATURES].shape[1:] != [len(model.feature_names)]:
        return False
    if PROBABILITIES in outputs:
        count = len(model.metadata.classes or [])
        tasks = ("classes", "boolean") if count == 2 else ("classes",)
        return model.metadata.task in tasks and outputs[PROBABILITIES].shape[1:] == [count]
    if PREDICTION in outputs:
        is_number = outputs[PREDICTION].type == "tensor(double)"
        return not model.is_transform and is_number == (model.metadata.task == "number")
    return model.is_transform and (FEATURES in outputs or outputs.keys() >= set(SPARSE_FEATURES))
