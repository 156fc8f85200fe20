"""Signals: how much each field and each term tells about the goal."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtrc

from textop.analytics.outcome import Outcome, one_hot
from textop.analytics.phrases import clarity, has_marks, leaders
from textop.analytics.study import Study
from textop.analytics.variables import MISSING, Categories, Numbers, Terms, spell_number
from textop.detection import Names, schema_for
from textop.errors import TextopError, check_whole
from textop.numerics.information import (
    BINNINGS,
    BINS,
    column_information,
    entropy,
    shared_information,
)
from textop.schema import SchemaLike
from textop.tables import TableLike, open_table

GROUPED_TERMS = 2000  # of each field: grouping compares every pair
_SAME_EFFECT = 0.25
_FALSE_ALARM = 0.05
_VALUES_SHOWN = BINS + 1  # so that a number's bins are never cut

Signal = dict[str, Any]


def signals(
    table: TableLike,
    goal: str,
    schema: SchemaLike | None = None,
    *,
    goal_class: object = None,
    top: int | None = None,
    merge: bool = True,
    bins: str = "quantile",
    ignore: Names = (),
    text: Names = (),
    time: str | None = None,
    seed: int = 0,
    plugins: Iterable[object] | None = None,
) -> pd.DataFrame:
    """Every field and term, best first, scored by I(feature; goal) / H(goal).

    `values` lists the rows, mean goal and difference from the overall mean of each value or bin.
    `beyond_chance` is false where a goal of noise could well give such a score.
    With `merge`, near-duplicate terms are named in the leading one's `similar`, not listed.
    """
    if top is not None:
        check_whole("top", top, 1)
    if bins not in BINNINGS:
        raise TextopError(f'--bins must be "quantile" or "width", not {bins!r}.')
    table = open_table(table)
    schema = schema_for(table, schema, goal, ignore, text, time)
    study = Study.of(
        table, goal, schema, goal_class=goal_class, bins=bins, seed=seed, plugins=plugins
    )
    return find_signals(study, merge=merge, bins=bins).iloc[:top]


def find_signals(study: Study, *, merge: bool = True, bins: str = "quantile") -> pd.DataFrame:
    outcome, found = study.outcome, []
    terms: dict[str, list[Terms]] = {}
    for variable in study.variables:
        if isinstance(variable, Terms):
            terms.setdefault(variable.field, []).append(variable)
        else:
            found.append(_of_field(variable, outcome, bins))
    for blocks in terms.values():
        found += _of_terms(blocks, outcome, merge)
    found.sort(key=lambda signal: -signal["score"])
    # The G-test, with the level shared out among all that were tried.
    scores, kinds = np.array([(s["score"], len(s["values"])) for s in found]).reshape(-1, 2).T
    statistic = 2 * len(outcome.codes) * entropy(outcome.codes) * scores
    chances = chdtrc((kinds - 1) * (len(np.unique(outcome.codes)) - 1), statistic)
    for signal, chance in zip(found, chances, strict=True):
        signal["beyond_chance"] = bool(signal["score"] and chance * len(found) <= _FALSE_ALARM)
    first = ["feature", "score", "label", "field", "term"]
    figures = list(outcome.record(0, 0, 0))
    return pd.DataFrame(
        found, columns=[*first, *figures, "value", "beyond_chance", "similar", "values"]
    )


def telling_values(signal: Signal, least_rows: int = 1) -> list[dict[str, Any]]:
    """A field's values in their order; of many, those that differ most surely, highest first."""
    values = [value for value in signal["values"] if value["rows"] >= least_rows]
    if len(values) <= _VALUES_SHOWN:
        return values
    values.sort(key=lambda value: -(value["difference"] ** 2) * value["rows"])
    return sorted(values[:_VALUES_SHOWN], key=lambda value: -value["mean"])


def _of_field(variable: Categories | Numbers, outcome: Outcome, bins: str) -> Signal:
    """Its own figures are those of its most telling value."""
    if isinstance(variable, Categories):
        feature = label = variable.field
        names, codes = variable.values, variable.codes
    else:
        feature, label = variable.feature, variable.label
        names, codes = _binned(variable.values, bins)
    occurring, codes = np.unique(codes, return_inverse=True)
    rows, targets, means = outcome.means(one_hot(codes).tocsc())
    values = [
        {"value": names[at], **outcome.record(*figures)}
        for at, *figures in zip(occurring, rows, targets, means, strict=True)
    ]
    telling = abs(outcome.z(rows, targets, means - outcome.overall[targets])).argmax()
    return {
        "feature": feature,
        "score": shared_information(codes, outcome.codes) / entropy(outcome.codes),
        "label": label,
        "field": variable.field,
        "term": "",
        **values[telling],
        "similar": [],
        "values": values,
    }


def _binned(numbers: np.ndarray, bins: str) -> tuple[list[str], np.ndarray]:
    """Up to ten bins, and one for missing. A bin is named by the numbers in it."""
    is_known, codes = ~np.isnan(numbers), np.full(len(numbers), BINS)
    known = numbers[is_known]
    if not len(known):
        return [MISSING], codes * 0
    codes[is_known] = BINNINGS[bins](known)
    step = (
        np.ptp(np.quantile(known, [0.25, 0.75])) / 5 or np.ptp(known) / BINS or abs(known[0]) or 1
    )
    names = [MISSING] * (BINS + 1)
    for code in np.unique(codes[is_known]):
        own = numbers[codes == code]
        ends = (spell_number(end, step) for end in (own.min(), own.max()))
        names[code] = " to ".join(dict.fromkeys(ends))
    return names, codes


def _of_terms(blocks: list[Terms], outcome: Outcome, merge: bool) -> Iterator[Signal]:
    """A term has two values, present and absent; its own figures are those where it is present."""
    field, height = blocks[0].field, len(outcome.codes)
    features = [name for block in blocks for name in block.features]
    terms = [term for block in blocks for term in block.terms]
    present = sparse.hstack([block.present for block in blocks], format="csc")
    scores = column_information(present, outcome.codes) / entropy(outcome.codes)
    rows, targets, means = outcome.means(present)
    order = np.argsort(-scores.round(12), kind="stable")
    order = order[rows[order] > 0]  # a fixed vocabulary may list terms that no row has
    similar: dict[int, list[str]] = {at: [] for at in order.tolist()}
    if merge:
        best = order[:GROUPED_TERMS]
        strengths = scores[best].round(12) * clarity(terms[at] for at in best)
        best = best[np.argsort(-strengths, kind="stable")]
        alike = _same_effect(rows[best], targets[best], means[best], outcome)
        for at, leader in zip(best, best[leaders(present[:, best], alike)], strict=True):
            if at != leader:
                del similar[at]
                if terms[at] not in (terms[leader], *similar[leader]):
                    similar[leader].append(terms[at])
    for at, followers in similar.items():
        values = [{"value": "present", **outcome.record(rows[at], targets[at], means[at])}]
        if others := height - rows[at]:
            rest = (outcome.overall[targets[at]] * height - means[at] * rows[at]) / others
            rest = min(max(rest, 0), 1) if outcome.is_share else rest
            values.append({"value": "absent", **outcome.record(others, targets[at], rest)})
        yield {
            "feature": features[at],
            "score": float(scores[at]),
            "label": f'{field} has "{terms[at]}"',
            "field": field,
            "term": terms[at],
            **values[0],
            "similar": sorted(followers, key=has_marks),
            "values": values,
        }


def _same_effect(
    rows: np.ndarray, targets: np.ndarray, means: np.ndarray, outcome: Outcome
) -> np.ndarray:
    """Stronger terms × weaker ones: whether they move the goal the same way, and about as far.

    So "left ankle" may follow "ankle", but "no leak" never follows "leak".
    """
    effects = means - outcome.overall[targets]
    gaps = abs(effects[:, None] - effects)
    is_chance = outcome.z(np.minimum(rows[:, None], rows), targets, gaps) < 2
    same_way = (targets[:, None] == targets) & (effects[:, None] * effects > 0)
    return np.asarray(same_way & (is_chance | (gaps <= _SAME_EFFECT * abs(effects)[:, None])))
