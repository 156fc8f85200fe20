"""A vocabulary that the user lists, in place of one that is learned."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textop.errors import SchemaError, note
from textop.strings.arrow import strings
from textop.strings.folding import MAX_WORD_LENGTH
from textop.words.reading import TextReader
from textop.words.tokenizers import PatternTokenizer, WordTokenizer
from textop.words.vocabulary import NONE, Vocabulary
from textop.words.words import Words

_LONGEST_TERM = 16


def fixed_vocabulary(listed: Sequence[str], reader: TextReader) -> Vocabulary:
    """Terms are read as rows are, so "Cup of tea" counts what "cup tea" does."""
    rules = reader.rules
    # A list copied from a fitted model holds stems, which must not be stemmed again.
    inflected = pc.invert(pc.is_in(rules.inflections, rules.stems))
    rules = replace(
        rules, inflections=rules.inflections.filter(inflected), stems=rules.stems.filter(inflected)
    )
    # A pattern is written for rows as they come, and may not match a folded term.
    tokenizer = reader.tokenizer if isinstance(reader.tokenizer, WordTokenizer) else None
    text = TextReader(tokenizer or PatternTokenizer("[^ ]+"), rules, reader.cleaning).read(
        strings(listed)
    )
    names = pa.concat_arrays([text.kept().names, text.words().names]).unique()
    written = _as_terms(text.words(names), text.words().lengths.max())
    terms = _as_terms(text.kept(names), written.shape[1])
    hopeless = (written[:, 0] == NONE) | (written == len(names)).any(axis=1)
    if hopeless.any():
        raise SchemaError(
            f'vocabulary: "{listed[hopeless.argmax()][:80]}" can never match: it has no word, '
            f"or one of more than {MAX_WORD_LENGTH} characters. Remove it."
        )
    if (all_stop_words := terms[:, 0] == NONE).any():
        terms[all_stop_words] = written[all_stop_words]
        note(
            f'The term "{listed[all_stop_words.argmax()]}" is only stop words, so its count is '
            'always 0. To count it, set stopWords to "none".'
        )
    _, firsts, which = np.unique(terms, axis=0, return_index=True, return_inverse=True)
    if len(firsts) < len(terms):
        again = int(np.flatnonzero(firsts[which.ravel()] != np.arange(len(terms)))[0])
        first = listed[firsts[which.ravel()[again]]]
        raise SchemaError(
            f'vocabulary: "{first}" and "{listed[again]}" are the same term. Remove one.'
        )
    return Vocabulary(names, terms, np.zeros(len(terms), np.int64), 0).subset(slice(None))


def _as_terms(words: Words, longest: int) -> np.ndarray:
    if longest > _LONGEST_TERM:
        raise SchemaError(f"vocabulary: a term has over {_LONGEST_TERM} words. Shorten it.")
    terms = np.full((words.height, longest), NONE, np.int32)
    terms[np.arange(longest) < words.lengths[:, None]] = words.ids
    return terms
