"""What sets each cluster apart."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import rel_entr

from textop.analytics.outcome import one_hot
from textop.analytics.phrases import clarity, is_only_marks, leaders
from textop.analytics.study import Features
from textop.analytics.variables import MISSING, Categories, Numbers, Terms, spell_number

_TERMS, _TRAITS, _TYPICAL = 8, 3, 3
_ALIKE = 0.5  # the share of their words from which two rows read the same
_LEAST_Z = 3
_LEAST_SHIFT = 0.4  # standard deviations by which a trait differs from the table

Scored = tuple[int, float, str]
"""A cluster, how strongly something marks it, and that thing's name."""


def describe(features: Features, labels: np.ndarray) -> list[dict[str, Any]]:
    """Each cluster's size, its distinctive terms, and its traits in the other fields."""
    members, sizes = one_hot(labels), np.bincount(labels)
    terms: list[Scored] = []
    traits: list[Scored] = []
    for variable in features.variables:
        if isinstance(variable, Terms):
            terms += _of_terms(variable, members)
            is_blank = variable.present.sum(axis=1) == 0
            levels = Categories(
                variable.field, ["", "empty or all rare words"], is_blank.astype(int)
            )
            traits += _of_levels(levels, members)
        elif isinstance(variable, Categories):
            traits += _of_levels(variable, members)
        else:
            traits += _of_numbers(variable, members)

    def best(found: list[Scored], cluster: int, count: int) -> list[str]:
        own = sorted((item for item in found if item[0] == cluster), key=lambda item: -item[1])
        return list(dict.fromkeys(name for _, _, name in own))[:count]

    return [
        {
            "cluster": str(at + 1),
            "rows": int(size),
            "share": float(size / len(labels)),
            "terms": best(terms, at, _TERMS),
            "traits": best(traits, at, _TRAITS),
        }
        for at, size in enumerate(sizes)
    ]


def typical_rows(features: Features, labels: np.ndarray, gaps: np.ndarray) -> list[list[int]]:
    """Of each cluster's more central rows, those richest in its terms; no two read the same."""
    found, richness = [], np.zeros(len(labels))
    for present in (v.present for v in features.variables if isinstance(v, Terms)):
        inside, overall, _ = _shares(present, one_hot(labels))
        cells = present.tocoo()
        lifts = np.bincount(
            cells.row, (inside - overall)[labels[cells.row], cells.col], len(labels)
        )
        richness += lifts / np.sqrt(present.sum(axis=1) + present.nnz / len(labels) + 1e-9)
    for cluster in range(labels.max() + 1):
        rows = np.flatnonzero(labels == cluster)
        rows = rows[np.argsort(gaps[rows], kind="stable")[: max(len(rows) // 2, 2 * _TYPICAL)]]
        rows = rows[np.argsort(-richness[rows], kind="stable")[:200]]
        firsts: dict[int, set[str]] = {}
        for row, text in zip(rows.tolist(), features.excerpts(rows), strict=True):
            words = set(re.findall(r"\w+", text.casefold()))
            if all(len(words & other) < _ALIKE * len(words | other) for other in firsts.values()):
                firsts[row] = words
            if len(firsts) == _TYPICAL:
                break
        found.append(list(firsts))
    return found


def _shares(present: Any, members: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Clusters × columns: the share inside, the table's, and the shift up where it is sure."""
    sizes = members.sum(axis=0)[:, None]
    inside, overall = (members.T @ present).toarray() / sizes, present.sum(axis=0) / sizes.sum()
    shifts = (inside - overall) / np.sqrt(np.maximum(overall * (1 - overall), 1e-12))
    return inside, overall, np.where(shifts * np.sqrt(sizes) >= _least_z(sizes), shifts, 0)


def _least_z(sizes: np.ndarray) -> np.ndarray:
    """A cluster of a few rows can't reach the usual level, and still needs a name."""
    return np.asarray(np.minimum(_LEAST_Z, np.sqrt(sizes) / 2))


def _of_terms(variable: Terms, members: csr_array) -> Iterator[Scored]:
    inside, overall, shifts = _shares(variable.present, members)
    # Weighing the lift by the share prefers a term that most rows have to one that few do.
    for cluster, scores in enumerate(np.where(shifts > 0, rel_entr(inside, overall), 0)):
        best = np.argsort(-scores.round(9), kind="stable")[: 5 * _TERMS]
        best = best[[scores[at] > 0 and not is_only_marks(variable.terms[at]) for at in best]]
        scores[best] *= clarity(variable.terms[at] for at in best)
        best = best[np.argsort(-scores[best].round(9), kind="stable")]
        words = [set(variable.terms[at].split()) for at in best]
        repeats = np.array([a <= b or b <= a for a in words for b in words], bool)
        led = leaders(variable.present[:, best], repeats.reshape(len(best), len(best)))
        yield from ((cluster, scores[at], variable.terms[at]) for at in best[np.unique(led)])


def _of_levels(variable: Categories, members: csr_array) -> Iterator[Scored]:
    inside, overall, shifts = _shares(one_hot(variable.codes), members)
    for cluster, at in enumerate(rel_entr(inside, overall).argmax(axis=1)):
        if (
            shifts[cluster, at] >= _LEAST_SHIFT
            and inside[cluster, at] >= 0.1
            and variable.values[at]
        ):
            value = "missing" if variable.values[at] == MISSING else variable.values[at]
            shares = f"{inside[cluster, at]:.0%} (overall {overall[at]:.0%})"
            yield cluster, shifts[cluster, at], f"{variable.field} is {value} in {shares}"


def _of_numbers(variable: Numbers, members: csr_array) -> Iterator[Scored]:
    is_known = ~np.isnan(variable.values)
    known, members = variable.values[is_known], members[is_known]
    if not len(known) or not np.ptp(known):
        return
    sizes, spread = members.sum(axis=0), known.std()
    means = known @ members / np.maximum(sizes, 1)
    shifts = abs(means - known.mean()) / spread
    is_sure = (sizes > 0) & (shifts * np.sqrt(sizes) >= _least_z(sizes))
    for at in np.flatnonzero(is_sure & (shifts >= _LEAST_SHIFT)).tolist():
        mean, overall = (spell_number(x, spread * 10) for x in (means[at], known.mean()))
        yield at, shifts[at], f"{variable.label} averages {mean} (overall {overall})"
