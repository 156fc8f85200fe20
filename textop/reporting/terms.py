"""The terms that the report lists: sure ones, in enough rows to act on, each with an example."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from textop.analytics.phrases import has_marks
from textop.analytics.study import Study, shorten
from textop.analytics.variables import Terms
from textop.strings.arrow import strings
from textop.strings.cleaning import Cleaning

_EACH_WAY, _LEAST_SHARE, _MOST_NEEDED = 10, 0.005, 50
_CANDIDATES, _EXAMPLE_SIZE, _LEAD = 200, 70, 20


def telling_terms(study: Study, signals: list[dict[str, Any]]) -> dict[int, list[dict[str, Any]]]:
    """Those that go with a higher goal under 1, and with a lower one under -1."""
    outcome, least = study.outcome, min(_LEAST_SHARE * len(study.table), _MOST_NEEDED)
    sure = [s for s in signals if s["term"] and s["beyond_chance"] and s["rows"] >= least]
    if not outcome.is_share:
        # A term may score well by narrowing a number's spread, and leave its mean alone.
        z = {s["feature"]: abs(outcome.z(s["rows"], 0, s["difference"])) for s in sure}
        sure = sorted((s for s in sure if z[s["feature"]] >= 3), key=lambda s: -z[s["feature"]])
    counts = (
        {1: 2 * _EACH_WAY, -1: 0} if outcome.has_many_targets else {1: _EACH_WAY, -1: _EACH_WAY}
    )
    found: dict[int, list[dict[str, Any]]] = {1: [], -1: []}
    quoted = np.zeros(len(study.table), bool)
    for sign, listed in found.items():
        said = set[str]()
        for signal in (s for s in sure if s["difference"] * sign > 0):
            words = set(signal["term"].split())
            if len(listed) < counts[sign] and not words <= said:
                similar = [t for t in signal["similar"] if not has_marks(t)]
                example, is_new = _example(study, signal, quoted), not words & said
                listed.append(signal | {"similar": similar, "example": example, "is_new": is_new})
                said |= words
    return found


def _example(study: Study, signal: dict[str, Any], quoted: np.ndarray) -> str:
    """The words around the term, in a row not yet `quoted` whose goal leans the term's way."""
    if signal["field"] not in study.text_fields:
        return ""
    feature, outcome = signal["feature"], study.outcome
    block = next(v for v in study.variables if isinstance(v, Terms) and feature in v.features)
    rows = block.present[:, [block.features.index(feature)]].indices[:_CANDIDATES]
    target = (outcome.classes or []).index(signal["class"]) if outcome.has_many_targets else 0
    typical = float(signal["difference"] > 0) if outcome.is_share else signal["mean"]
    rows = rows[np.lexsort([abs(outcome.column(target)[rows] - typical), quoted[rows]])]
    quotes = ((row, quote(study, row, [signal["term"]], signal["field"])) for row in rows)
    row, found = next((pair for pair in quotes if pair[1]), (rows[0], ""))
    quoted[row] = True
    return found


def quote(study: Study, row: int, terms: Sequence[str], field: str | None = None) -> str:
    """The words around the first of the terms that a row's text shows; "" if it shows none."""
    cells = (
        study.table[name][row].as_py() or "" for name in ([field] if field else study.text_fields)
    )
    text = " ".join(Cleaning().apply(strings([" | ".join(filter(None, cells))]))[0].as_py().split())
    text = unicodedata.normalize("NFKC", text)
    for term in terms:
        # A term's words may be stems, with stop words between them.
        words = r".{0,25}?".join(re.escape(word).replace("'", "['’]") for word in term.split())
        for pattern in (rf"(?<!\w){words}(?!\w)", rf"(?<!\w){words}", words):
            if place := re.search(pattern, text, re.IGNORECASE):
                is_long = len(text) > _EXAMPLE_SIZE and place.start() > _LEAD
                start = (
                    text.find(" ", place.start() - _LEAD, place.start()) + 1 or place.start()
                ) * is_long
                size = max(_EXAMPLE_SIZE, place.end() - start + 2)
                return "…" * is_long + shorten(text[start:], size)
    return ""
