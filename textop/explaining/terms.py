"""The terms that move a model most, whatever the row: each is scored as a whole text."""

from itertools import islice
from typing import Any

import numpy as np

from textop.explaining.rescoring import Rescorer, blank_row
from textop.modelfile.descriptions import DescribedBlock, described_blocks
from textop.modelfile.file import ModelFile

_MOST_TRIED = 10_000  # words of a field, and as many phrases: the commonest
# A phrase is listed only if it outdoes the stronger of its parts, and their sum, by these factors.
_OVER_PART, _OVER_SUM = 1.5, 1.25
_LEAST_SHIFT = 1e-5  # of the largest: below it is rounding


def strongest_terms(model: ModelFile, top: int) -> list[dict[str, Any]]:
    """For each text field, the `top` terms each way, or else the `top` for each class."""
    found = []
    blocks = described_blocks(model)
    rescorer = Rescorer(model, blank_row(model))
    for field in model.text_fields:
        terms = _named_terms([block for block in blocks if block.info.field == field])
        scores = rescorer.alone(field, ["", *terms])
        for label, column, signs in _targets(model):
            levels, shown = rescorer.levels(scores, column), scores[:, column]
            effects, shifts = shown[1:] - shown[0], levels[1:] - levels[0]
            found += [
                {"field": field, **label, "term": terms[at], "effect": float(effects[at])}
                for sign in signs
                for at in _leading(terms, sign * shifts, top)
            ]
    return found


def _targets(model: ModelFile) -> list[tuple[dict[str, Any], int, tuple[int, ...]]]:
    """Each list's label, the column of the scores that it follows, and in which directions."""
    if model.metadata.task in ("classes", "labels"):
        return [({"class": name}, at, (1,)) for at, name in enumerate(model.metadata.classes or [])]
    return [({}, 0 if model.metadata.task == "number" else 1, (1, -1))]


def _named_terms(blocks: list[DescribedBlock]) -> list[str]:
    """The words that the file names; failing those, its runs of characters."""
    terms: list[str] = []
    for info, names, described in blocks:
        # Each is scored as a text, so a name that proves to be no term does no harm.
        terms += names * (info.holds == "terms" or not (info.holds or described.top_words))
        terms += [word for words in described.top_words for word in words]
        terms += described.word_vectors.words if described.word_vectors else []
    terms = terms or [name for b in blocks if b.info.holds == "fragments" for name in b.names]
    distinct = dict.fromkeys(filter(None, map(str.strip, terms)))
    words = islice((term for term in distinct if " " not in term), _MOST_TRIED)
    return [*words, *islice((term for term in distinct if " " in term), _MOST_TRIED)]


def _leading(terms: list[str], shifts: np.ndarray, top: int) -> list[int]:
    """The largest shifts, less those of phrases that only repeat what their words say."""
    shift_of = dict(zip(terms, shifts.tolist(), strict=True))

    def is_its_own(term: str) -> bool:
        words = term.split(" ")
        halves = ([" ".join(words[:at]), " ".join(words[at:])] for at in range(1, len(words)))
        parts = ([shift_of.get(half, 0) for half in pair] for pair in halves)
        return all(shift_of[term] >= max(_OVER_PART * max(p), _OVER_SUM * sum(p)) for p in parts)

    order = np.argsort(-shifts, kind="stable")
    order = order[shifts[order] > _LEAST_SHIFT * abs(shifts).max(initial=0)]
    return list(islice((at for at in order.tolist() if is_its_own(terms[at])), top))
