"""`review` and `similar`, on generated rows."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_similarity

import textop

pytestmark = pytest.mark.filterwarnings("ignore::textop.errors.TextopWarning")


def routed(rows, seed=0):
    random = np.random.default_rng(seed)
    teams = random.choice(["cards", "loans", "fraud"], rows)
    own, other = random.integers(12, size=(rows, 3)), random.integers(300, size=(rows, 3))
    parts = zip(teams, own, other, strict=True)
    notes = [" ".join([*(f"{t}{n}" for n in a), *(f"w{n}" for n in b)]) for t, a, b in parts]
    return pd.DataFrame({"notes": notes, "team": teams})


def test_wrong_labels_come_first_and_rows_without_one_last():
    table = routed(400)
    wrong = [5, 50, 150, 399]
    table.loc[wrong, "team"] = table.team[wrong].map({"cards": "loans"}).fillna("cards")
    table.loc[[7, 8, 9], "team"] = None
    table.loc[[8, 9], "notes"] = "cards1 loans2 w3"
    found = textop.review(table, "team", learner="linear")
    assert sorted(found.row) == [*range(400)]
    assert sorted(found.row[:4]) == wrong
    assert found.doubt[:-3].is_monotonic_decreasing
    assert (found.actual != found.predicted)[:4].all()
    assert found.row[-3:].tolist() == [8, 7, 9]  # a copy is least worth labelling
    assert found.notes.tolist() == table.notes[found.row].tolist()


def test_a_wild_number_is_the_first_doubt():
    table = routed(200)
    table["cost"] = (table.pop("team") == "cards") * 5 + np.random.default_rng(0).normal(size=200)
    table.loc[17, "cost"] = 5000
    found = textop.review(table, "cost", learner="linear")
    assert (found.row[0], found.actual[0]) == (17, 5000)
    assert abs(found.predicted).max() < 10


def test_similarity_is_the_cosine_of_the_features(monkeypatch):
    monkeypatch.setattr("textop.analytics.similar._CELLS", 1000)
    past, new = routed(200), routed(23, seed=1)[["notes"]]
    schema = [{"fieldName": "notes", "opType": "TEXT", "text": {"features": [{"kind": "tfidf"}]}}]
    features = textop.fit(past, schema)
    cosines = cosine_similarity(features.transform(new), features.transform(past))
    found = textop.similar(past, new, 3, schema, keep=["team"])
    assert found["query"].tolist() == np.repeat(range(23), 3).tolist()
    assert found.similarity.to_numpy() == pytest.approx(-np.sort(-cosines)[:, :3].ravel(), abs=1e-5)
    assert found.similarity.to_numpy() == pytest.approx(
        cosines[found["query"], found.row], abs=1e-5
    )
    assert found.team.tolist() == past.team[found.row].tolist()
    for query, row, shared in found[["query", "row", "shared"]].to_numpy():
        assert shared
        assert all(w in new.notes[query] and w in past.notes[row] for w in shared.split(", "))


def test_the_commands(tmp_path, command):
    past, new = tmp_path / "past.csv", tmp_path / "new.csv"
    routed(60).to_csv(past, index=False)
    routed(60)[["notes"]][[at % 9 == 0 for at in range(60)]].to_csv(new, index=False)
    found = pd.read_csv(io.StringIO(command(f"similar {past} --to {new} --count 1")[1]))
    assert (found.row.tolist(), set(found.similarity.round(4))) == ([*range(0, 60, 9)], {1})
    assert "also an input" in command(f"similar {past} --to {new} -o {new}")[2]
    out = command(f"review {past} --goal team --learner linear")[1]
    assert out.startswith("row,actual,predicted,doubt,notes\n")


def test_clusters_do_not_restate_a_category():
    table = routed(600)
    table["site"] = np.random.default_rng(1).choice(["north", "south", "east"], 600)
    words = np.random.default_rng(2).integers(40, size=(600, 9))
    table["notes"] += [" " + " ".join(f"x{w}" for w in row) for row in words]
    labels = textop.clusters(table.drop(columns="team"), 3).labels
    assert pd.crosstab(labels, table.site).max().sum() < 0.5 * len(table)
