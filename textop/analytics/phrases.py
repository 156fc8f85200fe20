"""Terms that say the same thing, so that one phrase doesn't fill a list."""

import string
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csc_array

_SAME_ROWS = 0.6  # of the rows that have either term
_INSIDE = 0.85  # of the rows of the rarer term
# The stop list keeps these, since they can carry a fault. Alone they don't say which.
_VAGUE = {
    *("not", "no", "off", "out", "up", "down", "under", "above", "below", "around", "along"),
    *("across", "against", "after", "before", "again", "very", "too", "just", "only", "all"),
}
_CLARITY = (0.7, 1, 1.15)  # of a term with no, one or more words that name something


def leaders(present: csc_array, alike: np.ndarray) -> np.ndarray:
    """For each term, strongest first: the earlier term that stands for it, or else itself.

    A term follows one that is in nearly the same rows. It also follows one whose rows lie inside
    its own or around them, where `alike` (terms × terms) says that the two tell the same story.
    """
    shared = (present.T @ present).toarray()
    rows = np.maximum(shared.diagonal(), 1)
    follows = shared >= _SAME_ROWS * (rows[:, None] + rows - shared)
    follows |= alike & (shared >= _INSIDE * np.minimum(rows[:, None], rows))
    found = np.full(len(rows), -1)
    for term in range(len(rows)):
        if found[term] < 0:
            found[follows[term] & (found < 0)] = term
            found[term] = term
    return found


def clarity(terms: Iterable[str]) -> np.ndarray:
    """A factor for each term's strength, so that the clearest of near equals leads them.

    >>> clarity(["after", "reset", "after reset", "oil leak"]).tolist()
    [0.7, 1.0, 1.0, 1.15]
    """
    named = (sum(w[0].isalnum() and w not in _VAGUE for w in term.split()) for term in terms)
    return np.array([_CLARITY[min(count, 2)] for count in named], float)


def has_marks(term: str) -> bool:
    return any(map(is_only_marks, term.split()))


def is_only_marks(term: str) -> bool:
    """A term such as "~" may tell something, but names nothing."""
    return not term.strip(string.punctuation + " ")
