"""lsa, eigenwords and lighthouse against the paper's formulas in plain NumPy."""

import base64
import json
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import textop
from tests.kinds.topical import topical_rows
from tests.support import ROOT, fit_text, terms_of, text_schema
from textop.errors import TextopWarning
from textop.testing import check_feature_kind

WORDS_ONLY = {"maxNGramSize": 1, "minDocumentCount": 3, "stopWords": "none"}


TRAIN = [f"{row} rare{at}" if at % 3 else row for at, row in enumerate(topical_rows(150)[0])]
NEW = [*topical_rows(5, seed=1)[0], "t0w1 never seen t2w3"]
KNOWN = sorted(w for w, n in Counter(w for r in TRAIN for w in set(r.split())).items() if n >= 3)


def types_of(row):
    return [KNOWN.index(word) if word in KNOWN else len(KNOWN) for word in row.split()]


def counts_of(rows):
    return np.array([np.bincount(types_of(row), minlength=len(KNOWN) + 1) for row in rows], float)


def assert_equal_but_for_signs(got, expected):
    np.testing.assert_allclose(got, expected * np.sign((got * expected).sum(0)), atol=2e-3)


def described(featurizer):
    return featurizer.transform_.encodings[0].step.describe()


@pytest.mark.parametrize("pool_rare", [False, True])
@pytest.mark.parametrize("weighting", ["none", "tfidf", "sqrt"])
def test_lsa_is_the_left_singular_vectors(weighting, pool_rare):
    every = counts_of(TRAIN + NEW)
    counts = every if pool_rare else every[:, :-1]
    seen = counts[: len(TRAIN)]
    tfidf = counts * (1 + np.log(len(TRAIN) / (seen > 0).sum(0)))
    weighted = {
        "none": counts,
        "tfidf": tfidf / np.linalg.norm(tfidf, axis=1, keepdims=True),
        "sqrt": counts / np.sqrt(np.outer(every.sum(1), seen.sum(0))),
    }[weighting]
    _, values, right = np.linalg.svd(weighted[: len(TRAIN)], full_matrices=False)
    feature = {"kind": "lsa", "components": 4, "weighting": weighting, "poolRare": pool_rare}
    featurizer = fit_text(TRAIN, **WORDS_ONLY, features=[feature])
    assert terms_of(featurizer) == ["0", "1", "2", "3"]
    got = featurizer.transform({"notes": TRAIN + NEW})
    assert_equal_but_for_signs(got, weighted @ right[:4].T / values[:4])


@pytest.mark.parametrize("pool_rare", [False, True])
@pytest.mark.parametrize("pooling", ["correlation", "centroid"])
def test_eigenwords_pool_the_singular_vectors_of_the_bigrams(pooling, pool_rare):
    unknown, end = len(KNOWN), len(KNOWN) + 1
    bigrams = np.zeros((end + 1, end + 1))
    for row in TRAIN:
        for pair in pairwise([end, *types_of(row), end]):
            bigrams[pair] += 1
    counts = np.column_stack([counts_of(NEW), np.ones(len(NEW))])
    lengths = counts.sum(1)
    if not pool_rare:
        bigrams[unknown] = bigrams[:, unknown] = counts[:, unknown] = 0
    left, _, right = np.linalg.svd(bigrams)
    sizes = lengths if pooling == "centroid" else np.linalg.norm(counts, axis=1)
    feature = {"kind": "eigenwords", "components": 3, "pooling": pooling, "poolRare": pool_rare}
    featurizer = fit_text(["", *TRAIN], **WORDS_ONLY, features=[feature])
    expected = counts @ np.hstack([left[:, :3], right[:3].T]) / sizes[:, None]
    assert_equal_but_for_signs(featurizer.transform({"notes": NEW}), expected)
    assert not featurizer.transform({"notes": [""]}).any()


@pytest.mark.parametrize("topics", [3, 8])
@pytest.mark.parametrize("kind", ["lsa", "eigenwords"])
def test_auto_finds_the_number_of_topics_though_rows_repeat(kind, topics):
    rows = topical_rows(900, topics)[0] * 2
    featurizer = fit_text(rows, **WORDS_ONLY, features=[{"kind": kind, "components": "auto"}])
    # Eigenwords come in pairs, and the end of a row may take one of its own.
    assert len(terms_of(featurizer)) in (
        [topics] if kind == "lsa" else [2 * topics, 2 * topics + 2]
    )


def test_too_many_components_give_as_many_as_there_are():
    with pytest.warns(TextopWarning, match="50 components were asked for.* only 2"):
        featurizer = fit_text(
            ["oil leak", "worn tyre"] * 3, features=[{"kind": "lsa", "components": 50}]
        )
    assert terms_of(featurizer) == ["0", "1"]


@pytest.mark.parametrize("kind", ["lsa", "eigenwords"])
def test_a_words_neighbours_share_its_topic(kind):
    about = described(fit_text(TRAIN, **WORDS_ONLY, features=[{"kind": kind, "components": 4}]))
    words, dimensions, values = about["wordVectors"].values()
    vectors = np.frombuffer(base64.b64decode(values), "<f2").reshape(len(words), dimensions)
    nearest = np.argsort(-vectors @ vectors[words.index("t2w0")])[:10]
    assert {words[at][:2] for at in nearest} == {"t2"}
    assert len({word[:2] for word in about["topWords"][1][:5]}) == 1


def test_word_vectors_stay_small():
    rows = [
        " ".join(f"w{n}" for n in row)
        for row in np.random.default_rng(0).integers(4000, size=(300, 80))
    ]
    featurizer = fit_text(rows, maxNGramSize=1, maxVocabSize=None, features=[{"kind": "lsa"}])
    assert len(json.dumps(described(featurizer)["wordVectors"])) < 400_000


def test_a_lighthouse_fills_a_field_that_scoring_does_not_need():
    rows, mixtures = topical_rows(500)
    sizes = 100 + 50 * mixtures[:, 1]
    table = {"notes": rows[:400], "size": np.where(np.arange(400) % 10, np.nan, sizes[:400])}
    schema = text_schema({**WORDS_ONLY, "features": [{"kind": "lighthouse", "field": "size"}]})
    featurizer = textop.Featurizer(schema).fit(table)
    assert terms_of(featurizer) == ["size"]
    assert list(featurizer.to_model().inputs) == ["notes"]
    errors = featurizer.transform({"notes": rows[400:]})[:, 0] - sizes[400:]
    assert np.sqrt(np.mean(errors**2)) < 0.5 * sizes.std()
    assert {word[:2] for word in described(featurizer)["topWords"][0][:5]} == {"t1"}


def test_a_lighthouse_is_exact_where_large_terms_cancel():
    rows, mixtures = topical_rows(400)
    profits = 1e6 * (mixtures[:, 0] - mixtures[:, 1])
    check_feature_kind({"kind": "lighthouse", "field": "p"}, rows=rows, fields={"p": profits})


@pytest.mark.parametrize(
    ("stated", "number"),
    [("1,200", 1200), ("1,5", 1.5), ("0,125", 0.125), ("-3.5", -3.5), ("1,200.5", 1200.5)],
)
def test_a_lighthouse_reads_the_number_that_a_text_states(stated, number):
    rows = [f"big\nflat, {stated} Sq Ft or 7 sq ft"] * 3 + ["big flat", "small flat", "small"]
    featurizer = fit_text(
        rows, features=[{"kind": "lighthouse", "pattern": r"(?i)(\S+) sq (ft|m)"}]
    )
    assert featurizer.transform({"notes": ["small"]})[0, 0] == pytest.approx(number)


def test_a_group_that_is_no_number_is_passed_over():
    rows = ["flat, 2 rooms", "flat, 4 rooms", "flat, 3 rooms", "flat, many rooms"]
    with pytest.warns(TextopWarning, match="no number in 1 of the rows, as in 'many'"):
        fit_text(rows, features=[{"kind": "lighthouse", "pattern": r"(\w+) rooms"}])


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        ({"kind": "lsa", "components": 0}, 'from 1, or "auto", not 0'),
        ({"kind": "lsa", "components": "Auto"}, 'or "auto"'),
        ({"kind": "lsa", "weighting": "log"}, "'none', 'tfidf' or 'sqrt'"),
        ({"kind": "eigenwords", "poolrare": True}, 'Did you mean "poolRare"'),
        ({"kind": "lighthouse"}, 'either a "field" or a "pattern"'),
        ({"kind": "lighthouse", "pattern": r"\d+"}, "number in parentheses"),
        ({"kind": "lighthouse", "pattern": r"(?<=a)(\d+)"}, "RE2"),
        ({"kind": "lighthouse", "pattern": r"(\d+) acres"}, "a number in 0 of the 150 rows"),
        ({"kind": "lighthouse", "field": "absent"}, "absent"),
    ],
)
def test_mistakes_are_named(feature, message):
    with pytest.raises(textop.TextopError, match=message):
        fit_text(TRAIN, features=[feature])


@pytest.mark.parametrize("kind", ["lsa", "eigenwords", "topics"])
def test_a_vocabulary_that_never_occurs_is_refused(kind):
    with pytest.raises(textop.TextopError, match="no row holds a term"):
        fit_text(TRAIN, vocabulary=["absent"], features=[{"kind": kind}])


@pytest.mark.filterwarnings("ignore:.*give only")
def test_the_papers_recipe_fits():
    table = {"description": TRAIN, "bathrooms": [1, None, 2] * 50, "log_price": [5.0] * 150}
    names = (
        textop.Featurizer(ROOT / "schemas" / "listings-paper.json")
        .fit(table)
        .get_feature_names_out()
    )
    assert {"description__lsa__0", "description__lighthouse__bathrooms"} <= set(names)
