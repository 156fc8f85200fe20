"""Which words of a long text are worth leaving out.

Rescoring a text once for each word costs the square of its length. Scoring each word and each pair
of neighbours on its own costs little, and rows share the answers.
"""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from math import log

import numpy as np

from textop.model.explaining.passages import Cut, Passage
from textop.model.explaining.rescoring import Rescorer

_MOST_PAIRS = 20_000  # of one text, the commonest
_MOST_REMEMBERED = 100_000


class Screen:
    def __init__(self, field: str) -> None:
        self.field = field
        self._levels: dict[tuple[int, str], float] = {}

    def rank(self, rescorer: Rescorer, passages: dict[int, Passage]) -> dict[int, list[Cut]]:
        """The words of each of these rows, the most promising first."""
        if len(self._levels) > _MOST_REMEMBERED:
            self._levels.clear()
        snippets = {row: _snippets(passage) for row, passage in passages.items()}
        classes = rescorer.classes.tolist()
        wanted = {(classes[row], text) for row, own in snippets.items() for text in own.values()}
        new = [key for key in wanted if key not in self._levels]
        if new:
            scores = rescorer.alone(self.field, [text for _, text in new])
            levels = rescorer.levels(scores, np.array([label for label, _ in new]))
            self._levels.update(zip(new, levels.tolist(), strict=True))
        return {
            row: _ranked(passages[row], {k: self._levels[classes[row], t] for k, t in own.items()})
            for row, own in snippets.items()
        }


def _snippets(passage: Passage) -> dict[tuple[int, ...], str]:
    """No word, each word and each pair of neighbours, as they are written."""
    places = {pair: at for at, pair in enumerate(pairwise(passage.ids))}
    if len(places) > _MOST_PAIRS:
        commonest = Counter(pairwise(passage.ids)).most_common(_MOST_PAIRS)
        places = {pair: places[pair] for pair, _ in commonest}
    snippets: dict[tuple[int, ...], str] = {(): ""}
    snippets |= {(word,): passage.written(*cut[0]) for word, cut in passage.words.items()}
    return snippets | {pair: passage.written(at, at + 2) for pair, at in places.items()}


def _ranked(passage: Passage, levels: dict[tuple[int, ...], float]) -> list[Cut]:
    empty = levels[()]
    promise = {word: abs(levels[word,] - empty) for word in passage.words}
    for pair, level in levels.items():
        if len(pair) == 2:
            # Features may add up or be normalised, so a pair counts for what neither explains.
            first, second = levels[pair[:1]], levels[pair[1:]]
            expected = first, second, first + second - empty
            surprise = max(level - max(expected), min(expected) - level)
            for word in pair:
                promise[word] = max(promise[word], surprise)
    words = passage.words
    order = sorted(words, key=lambda word: -promise[word] * (1 + log(len(words[word]))))
    return [words[word] for word in order]
