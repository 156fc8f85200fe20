"""Rows worth reading, with the words that mattered marked."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from textop.analytics.study import Study
from textop.explaining import Effect, explain_rows
from textop.model import Model
from textop.schema.spelling import spell

_EACH, _EFFECTS = 3, 6
_LONGEST = 600  # characters shown of a text
_FAINTEST = 0.2


class Piece(NamedTuple):
    text: str
    effect: float
    strength: float
    """From 0, unmarked, to 1 for the row's strongest word."""


def example_rows(study: Study, model: Model, target: int | None) -> dict[str, list[dict[str, Any]]]:
    """Under each heading, rows chosen by the predictions that validation made for them."""
    goal, predicted = model.held_out.goal, model.held_out.predicted
    places, seen = np.searchsorted(study.rows, goal.rows), set[str]()
    names = next(map(study.labels, study.identifiers), None)

    def distinct(order: np.ndarray) -> list[int]:
        chosen: list[int] = []
        for at, text in zip(order[:200].tolist(), study.excerpts(places[order[:200]]), strict=True):
            if len(chosen) < _EACH and (start := text.casefold()[:25]) not in seen:
                seen.add(start)
                chosen.append(at)
        return chosen

    def shown(at: int) -> dict[str, Any]:
        row = study.table.select(list(model.inputs)).slice(places[at], 1)
        effects, cells = next(explain_rows(model, row)), row.to_pylist()[0]
        # Words are weighed against words, since one number may outweigh them all.
        words, values = _clear([e for e in effects if e.spans]), _clear(effects)
        texts = {name: cells[name] for name in study.text_fields if cells.get(name)}
        # An effect is on true, or else on the class that the final model predicts.
        if goal.task in ("classes", "labels"):
            about = model.predict(row, top=1)["class_1"][0].as_py()
        else:
            about = "true" if goal.classes else None
        column = predicted[at].argmax() if target is None else target
        return {
            "name": (names and names[places[at]].as_py()) or f"Row {goal.rows[at] + 1:,}",
            "actual": spell(goal.take(np.array([at])).written().tolist()[0])
            if goal.classes
            else goal.values[at],
            "class": goal.classes and spell(goal.classes[column]),
            "predicted": float(predicted[at, column]),
            "about": about,
            "texts": {
                name: pieces(
                    text,
                    [e for e in words if e.field == name],
                    abs(words[0].effect) if words else 1,
                )
                for name, text in texts.items()
            },
            "values": [effect for effect in values if not effect.spans],
        }

    orders = _orders(goal.targets, predicted, target, is_number=goal.classes is None)
    groups = {heading: distinct(order) for heading, order in orders.items()}
    return {heading: [shown(at) for at in rows] for heading, rows in groups.items() if rows}


def _clear(effects: list[Effect]) -> list[Effect]:
    """Of effects that come largest first, the few that are not faint beside the first."""
    return [e for e in effects[:_EFFECTS] if abs(e.effect) >= _FAINTEST * abs(effects[0].effect)]


def _orders(
    actual: np.ndarray, predicted: np.ndarray, target: int | None, *, is_number: bool
) -> dict[str, np.ndarray]:
    def highest(values: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        order = np.argsort(-values, kind="stable")
        return order[np.broadcast_to(among, len(values))[order]]

    if is_number or target is not None:
        level, truth = predicted[:, target or 0], actual[:, target or 0]
        misses = abs(level - truth)
        return {
            "Predicted highest": highest(level),
            "Predicted lowest": highest(-level),
            "Where the model was furthest out": highest(misses, is_number or misses > 0.5),
        }
    chances, best = predicted.max(axis=1), predicted.argmax(axis=1)
    is_right = actual[np.arange(len(best)), best]
    sure = highest(chances, is_right)
    return {
        "Sure and right": sure[np.sort(np.unique(best[sure], return_index=True)[1])],
        "Sure and wrong": highest(chances, ~is_right),
    }


def pieces(text: str, effects: Sequence[Effect], largest: float) -> list[Piece]:
    """A text in runs of one effect. Of a long one, the part around its strongest words."""
    spans = [(*span, effect.effect) for effect in effects for span in effect.spans]
    start = max(0, min(spans[0][0] - _LONGEST // 2, len(text) - _LONGEST)) if spans else 0
    shown = text[start : start + _LONGEST]
    marks = np.zeros(len(shown))
    for first, end, effect in spans:
        marks[max(first - start, 0) : max(end - start, 0)] = effect
    runs = groupby(zip(shown, marks.tolist(), strict=True), key=lambda pair: pair[1])
    found = [Piece("".join(c for c, _ in run), mark, abs(mark) / largest) for mark, run in runs]
    cut = [Piece("…", 0, 0)]
    return cut * (start > 0) + found + cut * (start + _LONGEST < len(text))
