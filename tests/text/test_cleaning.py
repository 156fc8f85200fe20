"""What a reader can't see changes no word, in the kernel and in the graph."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textop
from tests.support import dense, fit_text, plain_runtime, terms_of

PLAIN = {"stopWords": "none", "maxNGramSize": 1, "minDocumentCount": 1}


def words(text, **options):
    """The distinct words, once the graph has counted them as the kernel does."""
    featurizer, rows = fit_text([text], **PLAIN | options), [text, "", text]
    kernel = dense(featurizer.transform({"notes": rows}))
    np.testing.assert_array_equal(plain_runtime(featurizer.to_model())(rows), kernel)
    return " ".join(sorted(terms_of(featurizer)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeffa\u00adb c\u200dd \u202be\u202cf", "ab cd ef"),
        ("a\u200bb\0c\x1b[1;31md\x1b[0m", "a b c d"),
        ("ﬁx ＡＢ１", "ab1 fix"),
        ("می\u200cرود क्\u200dष", "می\u200cرود क्\u200dष"),
        ("<P>a<BR />b</p><o:p></o:p><td nowrap class=x>c", "a b c"),
        ("<style>p {x: y}</style>a<!-- hidden > note -->b<!DOCTYPE html>", "a b"),
        ("caf&eacute;&nbsp;o&#39;x &#x4e2d; d&shy;e &#128077; it&#146;s", "café de it's o'x 中 👍"),
        ("a&#0;b&#xD800;c&#9999999;d", "a b c d"),
        ("x<y and z>w <name> r&d; &lt;b&gt;", "<b> <name> and r&d x<y z>w"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_markup_can_be_kept():
    assert words("<b>a&amp;b\u00ad</b>", markup="keep") == "<b>a&amp;b</b>"


def test_split_parts_words_at_marks():
    text = "hose,replaced leak/drip worn...swap great😀 3.5 1,200 dog's"
    expected = ", . / 1,200 3.5 dog's drip great hose leak replaced swap worn 😀"
    assert words(text, punctuation="split") == expected


PIECES = [
    *'<>/&#;x1a ="-!\x1f\n\u200d',
    "<b",
    "<!--",
    "-->",
    "<style>",
    "</style>",
    "&amp;",
    "&#",
    "क",
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.fixture(scope="module")
def every_character():
    """Runs of one and two characters tell any two cleaned texts of these pieces apart."""
    alphabet = sorted({*"".join(PIECES)})
    rows = [a + b for a in alphabet for b in alphabet]
    options = {"tokenizer": {"pattern": "(?s)."}, "maxNGramSize": 2, "maxVocabSize": None}
    featurizer = fit_text(rows, **PLAIN | options, features=[{"kind": "counts"}, {"kind": "stats"}])
    return featurizer, plain_runtime(featurizer.to_model())


@given(st.lists(texts, min_size=1, max_size=30))
def test_the_graph_cleans_as_the_kernel_does(every_character, rows):
    featurizer, run = every_character
    np.testing.assert_allclose(run(rows), featurizer.transform({"notes": rows}), rtol=1e-6)


def test_an_explanation_points_into_the_text_as_it_was_written():
    table = {"notes": ["pump café seized", "pump is fine"] * 20, "y": [1.0, 0.0] * 20}
    schema = [{"fieldName": "notes", "opType": "TEXT", "text": {"maxNGramSize": 1}}]
    model = textop.train(table, "y", schema, learner="linear")
    text = '<p class="seized">\ufeffpump&nbsp;caf&eacute;<br>sei\u00adzed</p>'
    found = {text[a:b] for spans in model.explain({"notes": [text]})["spans"] for a, b in spans}
    assert {"caf&eacute;", "sei\u00adzed"} <= found <= {"pump", "caf&eacute;", "sei\u00adzed"}
