import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import textop
from tests.analytics.planted import TOPICS, on_topics, orders, schema
from tests.support import DATA, needs_data, plain_runtime
from textop.analytics.clusters.axes import NumberAxes
from textop.errors import ExportError

TEXT = schema(notes="TEXT")
MIXED = schema(notes="TEXT", hours="CONTINUOUS", site="CATEGORICAL")
KINDS = np.arange(600) % 3


@pytest.fixture(scope="module")
def model():
    return textop.clusters({"notes": on_topics(KINDS)}, count=3, schema=TEXT)


def test_planted_clusters_are_recovered_and_described(model):
    assert adjusted_rand_score(KINDS, model.labels) == 1
    for cluster in model.summary.itertuples():
        (kind,) = set(KINDS[cluster.typical_rows])
        assert cluster.rows == 200
        assert len(cluster.terms) == 8
        assert set(cluster.terms) <= set(TOPICS[kind])
        assert (model.labels[cluster.typical_rows] == cluster.cluster).all()


def test_the_file_scores_new_rows_on_a_plain_runtime(model, tmp_path):
    model.save(tmp_path / "c.onnx")
    loaded, texts = textop.load(tmp_path / "c.onnx"), on_topics(KINDS, seed=9)
    assert loaded.score({"notes": texts}).prediction.tolist() == model.labels.tolist()
    assert [plain_runtime(loaded)([text])[0] for text in texts[:3]] == model.labels[:3].tolist()
    assert len(loaded.score({"notes": ["", None, "unheard"]})) == 3
    assert loaded.score({"notes": []}).empty


def test_the_same_rows_give_the_same_bytes_and_no_row_is_saved(model):
    assert textop.clusters({"notes": on_topics(KINDS)}, 3, TEXT).content == model.content
    assert model.summary.typical[0][0].encode() not in model.content
    assert pickle.loads(pickle.dumps(model)).summary.equals(model.summary)


@needs_data
@pytest.mark.parametrize("third", [("banking", "text"), ("workorders", "OriginalShorttext")])
def test_three_kinds_of_real_text_separate(third):
    columns = [("clothing", "Review Text"), ("injuries", "NARRATIVE"), third]
    parts = [pd.read_csv(DATA / table / "test.csv")[name].dropna()[:600] for table, name in columns]
    labels = textop.clusters({"notes": pd.concat(parts).tolist()}, count=3).labels
    assert adjusted_rand_score(np.repeat(range(3), 600), labels) > 0.9


def test_large_numbers_and_categories_do_not_swamp_text():
    table = orders(600)[0].assign(notes=on_topics(KINDS))
    table.loc[0, "hours"] = 1e9
    assert adjusted_rand_score(KINDS, textop.clusters(table, 3, MIXED).labels) > 0.95


def test_many_words_do_not_swamp_a_number():
    table = orders(600, phrase="")[0]
    table["hours"] = KINDS * 0.01 + table.hours / 500_000
    found = textop.clusters(table, 3, MIXED)
    assert adjusted_rand_score(KINDS, found.labels) > 0.95
    assert any("hours averages" in "".join(traits) for traits in found.summary.traits)


def test_text_and_a_number_split_together_and_the_weight_decides_between_them():
    topics, is_old = np.arange(600) % 2, np.arange(600) >= 300
    hours = 5000 * is_old + np.random.default_rng(0).normal(0, 300, 600)
    table = {"notes": on_topics(topics), "hours": hours}

    def agreement(truth, count, weight):
        found = textop.clusters(table, count, MIXED[:2], text_weight=weight)
        return adjusted_rand_score(truth, found.labels)

    assert agreement(topics + 2 * is_old, 4, 1) > 0.95
    assert agreement(topics, 2, 3) > 0.95
    assert agreement(is_old, 2, 0.3) > 0.95


@pytest.mark.parametrize("kinds", [["counts"], ["tfidf", "chars"], ["stats", "presence"], ["lsa"]])
def test_the_graph_agrees_with_the_fit_for_every_row(kinds):
    table = orders(300)[0].assign(notes=on_topics(KINDS[:300]), size=KINDS[:300])
    table.loc[::7, ["notes", "hours", "site"]] = None
    text = {"features": [{"kind": kind} for kind in kinds]}
    fields = [{**TEXT[0], "text": text}, *MIXED[1:], *schema(goal="BOOLEAN", size="ORDINAL")]
    found = textop.clusters(table, 5, fields)
    assert found.score(table).prediction.tolist() == found.labels.tolist()
    assert found.summary.rows.is_monotonic_decreasing


def test_a_graph_that_differs_is_refused(monkeypatch):
    export = NumberAxes.export
    monkeypatch.setattr(NumberAxes, "export", lambda self, blocks: -export(self, blocks))
    with pytest.raises(ExportError, match="another cluster"):
        textop.clusters(orders(100)[0], 3, MIXED[1:2])


def test_a_goal_takes_no_part_and_is_averaged():
    table = {"notes": on_topics(KINDS), "cost": KINDS * 10.0}
    found = textop.clusters(table, 3, TEXT + schema(cost="CONTINUOUS"), goal="cost")
    assert list(found.inputs) == ["notes"]
    assert sorted(found.summary["mean"]) == pytest.approx([0, 10, 20])


@pytest.mark.parametrize(
    ("notes", "count", "message"),
    [
        (["oil leak", "new hose"] * 20, 3, "Lower --count to 2"),
        (["oil leak"] * 20, 2, "too much alike"),
        (["oil leak"] * 2, 3, "more rows"),
        (["oil leak"] * 20, 1, "from 2 to 100"),
    ],
)
def test_a_count_that_the_rows_cannot_give_is_refused(notes, count, message):
    with pytest.raises(textop.TextopError, match=message):
        textop.clusters({"notes": notes}, count, TEXT)


def test_the_command_describes_and_saves(command):
    pd.DataFrame({"notes": on_topics(KINDS)}).to_csv("t.csv", index=False)
    assert "Cluster 3: 200 rows" in command("clusters t.csv --count 3 -o c.onnx")[1]
    assert set(command("score c.onnx t.csv")[1].split()) == {"prediction", "1", "2", "3"}
    assert len(json.loads(command("clusters t.csv --count 3 --json")[1])) == 3
