"""What a view runs, offline and online."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import pandas as pd

import textop
from textop.plugin import DataError, ModelFileError, dense

VECTOR = "features"


def compute(
    rows: pd.DataFrame,
    *,
    path: str,
    sha256: str,
    inputs: Mapping[str, str],
    as_vector: bool,
    views: Mapping[str, Sequence[str]] | None = None,
) -> pd.DataFrame:
    """A view's features. Registries hold calls to this function, so its signature must last.

    `views` has the features of each stored view that an input comes from.
    """
    folder = os.environ.get("TEXTOP_MODELS")
    model = _pinned(Path(folder, Path(path).name) if folder else Path(path), sha256)
    owners = {name: view for view, names in (views or {}).items() for name in names}
    table = {field: _column(rows, name, owners.get(name)) for field, name in inputs.items()}
    frame = results(model, table, inputs, as_vector)
    # Feast gives an unknown entity as a row in which a view's features are all missing.
    for view, names in (views or {}).items():
        is_stored = rows.columns.isin([f"{view}__{name}" for name in names])
        is_unknown = rows.loc[:, is_stored].isna().all(axis=1)
        if is_unknown.any():
            nullable = dict.fromkeys(frame.select_dtypes(bool), "boolean")
            frame = frame.astype(nullable).mask(is_unknown.set_axis(frame.index), axis=0)
    return frame


def _column(rows: pd.DataFrame, name: str, view: str | None) -> pd.Series:
    """On a clash of short names, Feast gives the name to either column, or drops both."""
    own = f"{view}__{name}" if view else name
    if f"{name}__" in rows or list(rows).count(own) != 1:
        raise DataError(
            f'{name}: another view or the entity frame has a column "{name}" too. '
            "Ask for the features with full_feature_names=True, or rename that column."
        )
    return rows[own]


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


def sha256_of(model: textop.Model) -> str:
    return hashlib.sha256(model.content).hexdigest()


@lru_cache(maxsize=32)
def _pinned(path: Path, sha256: str) -> textop.Model:
    model = textop.load(path)
    check_pin(model, path, sha256)
    return model


def check_pin(model: textop.Model, path: Path, sha256: str) -> None:
    if sha256_of(model) != sha256.lower():
        raise ModelFileError(
            f"{path} is not the file that the feature view is pinned to: its SHA-256 is "
            f"{sha256_of(model)}, not {sha256}. Restore the file, or pin the new one and apply the "
            "view again."
        )
