"""What a view runs, offline and online."""

import hashlib
import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import pandas as pd

import textop
from textop.plugin import ModelFileError, dense

VECTOR = "features"


def compute(
    rows: pd.DataFrame, *, path: str, sha256: str, inputs: Mapping[str, str], as_vector: bool
) -> pd.DataFrame:
    """A view's features. Registries hold calls to this function, so its signature must last."""
    folder = os.environ.get("TEXTOP_MODELS")
    model = _pinned(Path(folder, Path(path).name) if folder else Path(path), sha256)
    return results(model, {field: rows[name] for field, name in inputs.items()}, inputs, as_vector)


def results(
    model: textop.Model, table: Mapping[str, object], inputs: Mapping[str, str], as_vector: bool
) -> pd.DataFrame:
    if not model.is_transform:
        frame = model.score(textop.open_table(table, all_rows=True))
        frame.attrs.clear()
    elif as_vector:
        frame = pd.DataFrame({VECTOR: list(dense(model.transform(table)))}, dtype=object)
    else:
        frame = pd.DataFrame(dense(model.transform(table)), columns=model.feature_names)
    taken = set(inputs.values())
    return frame.set_axis([_feast_name(name, taken) for name in frame.columns], axis=1)


def _feast_name(name: str, inputs: set[str]) -> str:
    """A colon would end a feature reference, and Feast drops an output named as an input is."""
    return f"{name}__value" if name in inputs else name.replace(":", "%3A")


def digest(model: textop.Model) -> str:
    return hashlib.sha256(model.content).hexdigest()


@lru_cache(maxsize=32)
def _pinned(path: Path, sha256: str) -> textop.Model:
    model = textop.load(path)
    check_pin(model, path, sha256)
    return model


def check_pin(model: textop.Model, path: Path, sha256: str) -> None:
    if digest(model) != sha256.lower():
        raise ModelFileError(
            f"{path} is not the file that the feature view is pinned to: its SHA-256 is "
            f"{digest(model)}, not {sha256}. Restore the file, or pin the new one and apply the "
            "view again."
        )
