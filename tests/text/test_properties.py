"""Over arbitrary Unicode and random settings: reference = kernel = graph, in any batch."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textop
from tests.support import dense, fit_text, plain_runtime, terms_of
from tests.text.reference import AWKWARD, Reference

KINDS = ["counts", "presence", "frequency", "tfidf", "chars", "stats"]
# textop's tables are those of Unicode 14, and the reference uses the running Python's.
KNOWN = unicodedata if unicodedata.unidata_version == "14.0.0" else unicodedata.ucd_3_2_0
characters = st.characters(codec="utf-8").filter(
    lambda c: KNOWN.category(c) == unicodedata.category(c)
)
fragments = st.lists(st.sampled_from(AWKWARD) | characters, min_size=1, max_size=3).map("".join)
blocks = st.fixed_dictionaries(
    {"stopWords": st.lists(st.sampled_from(AWKWARD), max_size=4)},
    optional={
        "lowercase": st.booleans(),
        "punctuation": st.sampled_from(["strip", "separate", "split", "keep"]),
        "markup": st.sampled_from(["strip", "keep"]),
        "stripAccents": st.booleans(),
        "stem": st.sampled_from(["english", "french", "russian"]),
        "maxNGramSize": st.integers(1, 5),
        "minDocumentCount": st.integers(0, 2),
        "minDocumentFrequency": st.sampled_from([0, 0.1, 0.25]),
        "maxDocumentFrequency": st.sampled_from([0.7, 1]),
        "maxVocabSize": st.sampled_from([None, 1, 3, 20]),
    },
)
patterns = st.sampled_from([r"\w+", r"a|ab|[^ ]+", r"\pL+ ?\pL", r"(?i)e*", r"^.|\b\w", r"(?s).."])


@st.composite
def tables(draw):
    """Training rows and new rows from the same few fragments, so that terms recur."""
    pool = draw(st.lists(fragments, min_size=2, max_size=8))
    pool += [change(piece) for piece in pool[:3] for change in (str.upper, decomposed)]
    rows = st.lists(st.tuples(st.sampled_from(pool), st.sampled_from([" ", " ", ""])), max_size=9)
    rows = rows.map(lambda pairs: "".join(map("".join, pairs)))
    strange = st.text(characters, max_size=20)
    return draw(st.lists(rows, min_size=4, max_size=10)), draw(st.lists(rows | strange, max_size=6))


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def check(kind, text, table):
    training, new = table
    reference = Reference(training, **text)
    if not (reference.grams if kind == "chars" else reference.terms):
        with pytest.raises(textop.TextopError, match=r"no term|no word"):
            fit_text(training, **text, features=[{"kind": kind}])
        return
    featurizer = fit_text(training, **text, features=[{"kind": kind}])
    assert terms_of(featurizer) == reference.names(kind)

    rows = training + new
    expected = [reference.features(kind, row) for row in rows]
    kernel = dense(featurizer.transform({"notes": rows}))
    np.testing.assert_allclose(kernel, expected, rtol=1e-6)
    refitted = dense(featurizer.fit_transform({"notes": training}))
    np.testing.assert_array_equal(refitted, kernel[: len(training)])

    run = plain_runtime(featurizer.to_model())
    together = run(rows)
    np.testing.assert_allclose(together, kernel, rtol=2e-7)
    np.testing.assert_array_equal(np.concatenate([run([row]) for row in rows]), together)
    np.testing.assert_array_equal(run(rows[:-4:-1]), together[:-4:-1])


@pytest.mark.parametrize("kind", KINDS)
@given(blocks, tables())
def test_words(kind, text, table):
    check(kind, text, table)


@given(st.sampled_from(KINDS), patterns, blocks, tables())
def test_patterns(kind, pattern, text, table):
    check(kind, text | {"tokenizer": {"pattern": pattern}}, table)
