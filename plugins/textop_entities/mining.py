"""Names learned from the training text: runs of words that are usually capitalised."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.plugin import TextOptions, TrainingText, Words
from textop_entities.names import NONE, NameFinder
from textop_entities.sources import Member, Source

_CLASS = "name"
_LEAST_ROWS = 2
_LINKS = ["of", "de", "del", "der", "di", "du", "da", "la", "van", "von"]
_MARKS_APART = TextOptions(punctuation="separate")


def mined_source(text: TrainingText, most: int, listed: Source | None) -> Source:
    """The `most` names that are in the most rows, but for those that are listed already."""
    # Capitals say nothing in a row that is all capitals or a title; copies of a row say no more.
    rows = text.strings.filter(pc.match_substring_regex(text.strings, r"(?:^|\s)\p{Ll}")).unique()
    runs = _capitalised_runs(TrainingText(rows, _MARKS_APART, text.context))
    every_name, which = NameFinder.of(text.like(runs.names).words())
    names = which.take(runs.ids)
    names, run_rows = names[names > NONE], runs.rows[names > NONE]

    def tally(found: np.ndarray) -> np.ndarray:
        return np.bincount(found, minlength=len(every_name))

    row_counts = tally(np.unique(names * len(rows) + run_rows) // max(len(rows), 1))
    # Too many matches show a common word; too few, a piece of a longer name ("Gold coast").
    as_run, matched = tally(names), tally(every_name.find(text.like(rows))[1])
    is_wanted = (matched < 2 * as_run) & (as_run < 2 * matched) & (row_counts >= _LEAST_ROWS)
    if listed:
        known = pa.array([member.name for member in listed.members], pa.large_string())
        both = text.like(pa.concat_arrays([runs.names, known])).words()
        same = NameFinder.of(both)[1]
        is_wanted[which[np.isin(same[: len(which)], same[len(which) :]) & (which > NONE)]] = False

    # Each name is shown in its commonest spelling.
    order = np.argsort(-np.bincount(runs.ids, minlength=len(which)), kind="stable")
    order = order[which[order] > NONE]
    spelling = order[np.unique(which[order], return_index=True)[1]]
    wanted = np.flatnonzero(is_wanted)
    shown = runs.names.take(spelling[wanted[np.argsort(-row_counts[wanted], kind="stable")[:most]]])
    finder, things = NameFinder.of(text.like(shown).words())
    pairs = zip(things.tolist(), shown.to_pylist(), strict=True)
    return Source(finder, [Member(thing, _CLASS, name) for thing, name in pairs])


def _capitalised_runs(text: TrainingText) -> Words:
    """Each row's runs, as they are written."""
    tokens, words = text.tokens, text.words()

    def where(pattern: str) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(tokens.names, pattern)).take(tokens.ids)

    opens = np.roll(where(r"^[.!?:*•…。-]$|>$"), 1)
    opens[tokens.offsets[:-1][tokens.lengths > 0]] = True
    is_capital = where(r"^\p{Lu}[\pL\pM\d&'’./-]+$")
    # A sentence's first word counts if it is capitalised elsewhere more often than not.
    votes = np.where(is_capital, ~opens, -1)
    is_capital &= ~opens | (np.bincount(words.ids, votes) > 0).take(words.ids)
    is_stop = (text.like(tokens.names).kept().lengths == 0).take(tokens.ids)
    is_capital &= ~is_stop
    is_link = np.isin(words.ids, np.flatnonzero(pc.is_in(words.names, pa.array(_LINKS))))
    is_link |= where("^[Tt]he$") & np.roll(is_link, 1)

    # Neighbouring capitals are one run if nothing but links lies between them.
    at = np.flatnonzero(is_capital)
    others = np.cumsum(~(is_capital | is_link) | opens).take(at)
    firsts = np.flatnonzero(np.diff(others, prepend=-1))
    starts, ends = at[firsts], at[np.append(firsts, len(at))[1:] - 1] + 1
    bounds = np.append(np.column_stack([starts, ends]), len(tokens.ids))
    lists = pa.LargeListArray.from_arrays(bounds, tokens.names.take(tokens.ids))
    runs = pc.binary_join(lists.take(np.arange(len(starts)) * 2), pa.scalar(" ", pa.large_string()))
    return Words.encode(runs, np.searchsorted(starts, tokens.offsets))
