"""Which words of a long text are worth leaving out.

Rescoring a text once for each word costs the square of its length. Leaving each word out of only
the few words around it costs the length, and says nearly as well which ones matter.
"""

from collections.abc import Iterator

import numpy as np

from textop.explaining.passages import Cut, Passage
from textop.explaining.rescoring import Rescorer

_WINDOW = 6  # tokens, with one more on each side so that no pair of neighbours is parted
_MOST_PLACES = 8  # at which a word is tried


def promising_words(rescorer: Rescorer, field: str, row: int, passage: Passage) -> list[Cut]:
    """The words of a row's text, the most promising first."""
    snippets: dict[str, int] = {}
    trials = [
        (word, *(snippets.setdefault(text, len(snippets)) for text in pair))
        for word, cut in enumerate(passage.words.values())
        for pair in _with_and_without(passage, cut)
    ]
    words, present, absent = np.array(trials).T
    levels = rescorer.levels(rescorer.alone(field, [*snippets]), rescorer.classes[row])
    each = abs(np.bincount(words, levels[present] - levels[absent]) / np.bincount(words))
    cuts = [*passage.words.values()]
    # A feature may grow with a word's count or ignore it, so the best by either view take turns.
    views = [each * [len(cut) for cut in cuts], each]
    turns = np.argsort(-np.array(views), kind="stable").T.ravel()
    return [cuts[word] for word in dict.fromkeys(turns.tolist())]


def _with_and_without(passage: Passage, cut: Cut) -> Iterator[tuple[str, str]]:
    """Windows from all through the text. Words that share one share its score."""
    text, starts, ends = passage.text, passage.starts, passage.ends
    for at, _ in cut[:: -(-len(cut) // _MOST_PLACES)]:
        first = at - at % _WINDOW
        start, end = starts[max(first - 1, 0)], ends[min(first + _WINDOW, len(ends) - 1)]
        yield text[start:end], f"{text[start : starts[at]]} {text[ends[at] : end]}"
