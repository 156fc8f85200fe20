"""A fit over chunks gives the very file that a fit in memory does."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textop
from tests.support import text_schema
from textop.cli import main
from textop.demo import SCHEMA
from textop.errors import DataError, TextopWarning
from textop.text import merging
from textop.transforms import chunked, fitting

pytestmark = pytest.mark.usefixtures("small_chunks")

EXACT_KINDS = [{"kind": k} for k in ("counts", "presence", "frequency", "tfidf", "chars", "stats")]


def outcome(table, schema, **options):
    try:
        return textop.fit(table, schema, **options).content
    except DataError as error:
        return str(error)


def assert_same_file(table, schema):
    assert outcome(table, schema, in_memory=False) == outcome(table, schema, in_memory=True)


def zipf_texts(rows, seed=0):
    words = np.random.default_rng(seed).zipf(1.3, (rows, 12))
    return [" ".join(f"w{word}" for word in row) for row in words]


@pytest.fixture
def passes(monkeypatch):
    """One entry for each reading of the table."""
    seen, summarize = [], chunked.summarize
    monkeypatch.setattr(fitting, "summarize", lambda *a, **k: seen.append(1) or summarize(*a, **k))
    return seen


@pytest.mark.parametrize(
    "text",
    [
        {"features": EXACT_KINDS},
        {"features": EXACT_KINDS, "stem": "english", "maxNGramSize": 3, "maxVocabSize": 25},
        {"minDocumentFrequency": 0.02, "maxDocumentFrequency": 0.1, "maxVocabSize": None},
        {"vocabulary": ["leak", "oil sample", "unseen"], "features": [{"kind": "tfidf"}]},
        {"tokenizer": {"pattern": "[a-z]+"}, "stopWords": "none", "minDocumentCount": 1},
        {"minDocumentFrequency": 0.9},
    ],
)
def test_text_is_exact(orders, text):
    assert_same_file(orders, text_schema(text))


@settings(max_examples=25)
@given(st.lists(st.none() | st.text("ab \u0301é\x01水.", max_size=12), min_size=1, max_size=9))
def test_any_text_is_exact(texts):
    kinds = [{"kind": "tfidf"}, {"kind": "chars"}]
    rows = [text for text in texts for _ in range(20)]
    assert_same_file({"notes": rows}, text_schema({"features": kinds, "maxVocabSize": 3}))


@pytest.mark.parametrize(
    "text",
    [
        {"maxVocabSize": 5, "maxNGramSize": 3},
        {"maxVocabSize": 5, "features": [{"kind": "chars"}]},
        {"maxVocabSize": None, "minDocumentFrequency": 0.03},
        # The commonest terms are ruled out, so the first merge forgets some that are wanted.
        {"maxVocabSize": 2, "maxDocumentFrequency": 0.005},
    ],
)
def test_a_merge_that_forgets_rare_terms_is_still_exact(monkeypatch, passes, text):
    monkeypatch.setattr(merging, "LEAST_CAPACITY", 1)
    assert_same_file({"notes": zipf_texts(1000)}, text_schema(text))
    assert len(passes) > 1


def test_fields_share_one_pass(orders, passes):
    assert_same_file(orders, SCHEMA)
    assert len(passes) == 1


@pytest.mark.parametrize("rows", [1, 2, 500, 501])
@pytest.mark.parametrize("draw", ["normal", "standard_cauchy", "poisson"])
def test_the_median_is_exact_with_few_buckets(monkeypatch, draw, rows):
    monkeypatch.setattr("textop.optypes.medians._MOST_BUCKETS", 40)
    numbers = getattr(np.random.default_rng(rows), draw)(size=rows).astype(float)
    table = {"x": [*numbers, None], "none": [None] * (rows + 1)}
    assert_same_file(table, [{"fieldName": name, "opType": "CONTINUOUS"} for name in table])


@pytest.mark.parametrize("values", [None, [10, 2, 1], [1, 2]])
def test_ordinals_are_exact(values):
    table = {"grade": [1] * 60 + [None] + [2] * 10 + [10] * 70}
    assert_same_file(table, [{"fieldName": "grade", "opType": "ORDINAL", "values": values}])


def test_other_kinds_use_a_seeded_sample_and_say_so(monkeypatch, orders):
    monkeypatch.setattr("textop.features.optype.SAMPLE_ROWS", 200)
    schema = text_schema({"features": [{"kind": "counts"}, {"kind": "lsa", "components": 3}]})

    def fit(seed):
        with pytest.warns(TextopWarning, match=r"sample of 200 of the 600 rows: notes \(lsa\)"):
            return textop.fit(orders, schema, in_memory=False, seed=seed)

    first = fit(0)
    assert first.metadata.sample == {"rows": 200, "fitted": ["notes (lsa)"]}
    assert first.feature_names == textop.fit(orders, schema).feature_names
    assert not np.allclose(fit(1).transform(orders), first.transform(orders))
    monkeypatch.setattr(chunked, "CHUNK_BYTES", 9_000)
    assert fit(0).content == first.content


def test_a_large_file_is_read_in_chunks_unasked(monkeypatch, files, tmp_path, passes, capsys):
    command = ["fit", str(files / "orders.csv"), "-o", str(tmp_path / "out.onnx"), "--json"]

    def run():
        with pytest.raises(SystemExit, match="0"):
            main(command)
        assert json.loads(capsys.readouterr().out)["rows"] == 600
        return (tmp_path / "out.onnx").read_bytes()

    whole = run()
    assert not passes
    monkeypatch.setattr(fitting, "IN_MEMORY_BYTES", 10_000)
    assert run() == whole
    assert passes


def test_mistakes_are_named(tmp_path):
    (path := tmp_path / "bad.csv").write_text("x\n" + "1\n" * 120 + "many\n")
    schema = [{"fieldName": "x", "opType": "CONTINUOUS"}]
    assert outcome(path, schema, in_memory=False).startswith("x, row 121:")
    assert "no rows" in outcome({"notes": []}, text_schema({}), in_memory=False)
