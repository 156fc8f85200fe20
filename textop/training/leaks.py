"""Fields that give the goal away, as one does that is filled in after the event.

Rows are put in the order of a field. If that leaves each with its neighbour's goal, the field
settles the goal, whatever the form of the link: a copy, a threshold, a code, or being missing.
"""

from typing import Any

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textop.datasets.dataset import Dataset
from textop.datasets.duplicates import words_of
from textop.features import input_fields
from textop.numerics.information import column_information
from textop.strings.folding import composed
from textop.training.pipeline import Recipe
from textop.words.words import Words

_SAMPLE_ROWS = 4000
_OF_CLASSES, _OF_NUMBERS = 0.9, 0.95  # the share of the goal's variation that is too much
_LEAST_CHANGES = 10  # that chance would give; with fewer, their absence proves nothing
_WORDS_PER_CLASS, _WORDS_SHOWN = 2, 3


def find_leaks(recipe: Recipe, data: Dataset) -> list[dict[str, Any]]:
    """JSON: each such `field`, the share of the goal that it `explains`, and a text's `words`."""
    data, leaks = data.sample(_SAMPLE_ROWS, recipe.seed), []
    least = _OF_NUMBERS if data.goal.classes is None else _OF_CLASSES
    for field in input_fields(recipe.fields, recipe.registry):
        column = data.table[field.name]
        words: list[str] = []
        explained = _explained(np.asarray(pc.rank(column, tiebreaker="dense")), data)
        if recipe.registry.op_type(field).value_type == "text":
            by_words = _by_words(words_of(column), data)
            explained, words = by_words if by_words[0] >= least else (explained, words)
        if explained >= least:
            leaks.append({"field": field.name, "explains": min(explained, 1.0), "words": words})
    return leaks


def leak_warning(leak: dict[str, Any], goal: str) -> str:
    words = ", ".join(f'"{word}"' for word in leak["words"])
    cause = f"a few of its words ({words}) explain" if words else "alone, it explains"
    return (
        f"{leak['field']} may give the goal away: {cause} {leak['explains']:.0%} of {goal}. "
        "If that isn't known when you predict, the metrics are too good to be true: "
        "make the field INFORMATIONAL in the schema."
    )


def _explained(keys: np.ndarray, data: Dataset) -> float:
    """1 if rows with like keys have the same goal, and about 0 if they differ as any two do."""
    order = np.argsort(keys, kind="stable")  # the sample is shuffled, so ties fall at random
    are_strangers = np.diff(data.groups[order]) != 0
    _, codes, counts = np.unique(data.goal.values[order], return_inverse=True, return_counts=True)
    shares = counts / len(keys)
    # Even a perfect order passes from each value of the goal to the next.
    steps = len(counts) - 1
    changes_by_chance = are_strangers.sum() * (1 - shares @ shares)
    if changes_by_chance < _LEAST_CHANGES + (steps if data.goal.classes else 0):
        return 0.0
    if data.goal.classes is None:
        ranks = (np.cumsum(shares) - shares / 2)[codes]
        return float(1 - np.square(np.diff(ranks)[are_strangers]).mean() / (2 * ranks.var()))
    changes = np.count_nonzero(np.diff(codes)[are_strangers])
    return float(1 - (changes - steps) / (changes_by_chance - steps))


def _by_words(words: Words, data: Dataset) -> tuple[float, list[str]]:
    """Half of the rows name the most telling words, and the others are ordered by them."""
    half, codes = len(data) // 2, data.goal.codes
    shape = (len(data), len(words.names) + 1)
    present = csr_array((np.ones(len(words.ids)), (words.rows, words.ids)), shape)[:, :-1].sign()
    if not present.nnz:
        return 0.0, []
    information = column_information(present[:half], codes[:half])
    telling = np.argsort(-information, kind="stable")[: _WORDS_PER_CLASS * len(np.unique(codes))]
    keys = present[half:, telling].multiply(np.arange(len(telling), 0, -1)).max(axis=1).toarray()
    strong = telling[information[telling] >= information.max() / 2][:_WORDS_SHOWN]
    shown = composed(words.names.take(strong))
    return _explained(keys.ravel(), data.take(np.arange(half, len(data)))), shown.to_pylist()
