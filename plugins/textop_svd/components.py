"""How many components to take, and the SVD that gives them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator
from scipy.sparse import csr_array

from textop.plugin import DataError, SchemaError, TrainingText, note, randomized_svd, task

_MOST_COMPONENTS = 5000
_MOST_VALUES = 400_000_000  # in both factors: 1.6 GB, and an ONNX file holds at most 2 GB
_MOST_CHOSEN, _FOLDS = 300, 3


def _checked(given: Any) -> Any:
    is_count = isinstance(given, int) and not isinstance(given, bool) and given >= 1
    if given != "auto" and not is_count:
        raise ValueError(f'should be a whole number from 1, or "auto", not {given!r:.60}.')
    return given


Components = Annotated[int | Literal["auto"], BeforeValidator(_checked)]

Factors = tuple[np.ndarray, np.ndarray, np.ndarray]
"""U, the singular values and V."""

HeldOutErrors = Callable[[np.ndarray, int], np.ndarray]
"""Given a mask of rows to hold out and a greatest count: their error with 1, 2, ... components."""


def decompose(
    kind: str, matrix: csr_array, components: Components, text: TrainingText, errors: HeldOutErrors
) -> Factors:
    terms = matrix.shape[1]
    most = min(_MOST_COMPONENTS, _MOST_VALUES // (max(len(text), matrix.shape[0]) + terms))
    count = _best_count(kind, text, errors, most) if components == "auto" else components
    if min(count, *matrix.shape) > most:
        raise SchemaError(
            f"{kind}: {len(text):,} rows of {terms:,} terms may have at most {most:,} components, "
            f"not {count:,}. Lower components or maxVocabSize, or fit on fewer rows."
        )
    with task(f"Finding {kind} components"):
        left, values, right = randomized_svd(matrix, count, seed=text.context.seed)
    if not len(values):
        raise DataError(f"{kind}: no row holds a term of the vocabulary. List terms that occur.")
    # A lighthouse has its one column however many components there are.
    if len(values) < count and components != "auto" and kind != "lighthouse":
        note(
            f"{kind}: {count:,} components were asked for, but the {len(text):,} rows and their "
            f"terms give only {len(values):,}."
        )
    return left, values, right.T


def _best_count(kind: str, text: TrainingText, errors: HeldOutErrors, most: int) -> int:
    # Copies of a text share a fold, or they would vouch for each other.
    distinct = text.strings.dictionary_encode()
    order = np.random.default_rng(text.context.seed).permutation(len(distinct.dictionary))
    folds = order.take(distinct.indices.to_numpy()) % _FOLDS
    total = np.zeros(np.clip(most, 1, _MOST_CHOSEN))
    with task(f"Choosing the number of {kind} components", _FOLDS) as advance:
        for fold in range(_FOLDS):
            if len(found := errors(folds == fold, len(total))):
                total += np.pad(found, (0, len(total) - len(found)), "edge")
            advance(1)
    return int(total.argmin()) + 1
