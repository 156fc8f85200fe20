"""`evaluate`, its metrics, and both commands."""

import json

import numpy as np
import pytest
from sklearn import metrics as peer

import textop
from tests.training.tables import as_goal, planted, schema, train
from textop.cli import main
from textop.errors import TextopWarning


def trained(goal):
    table = as_goal(planted(300), goal)
    return train(table, schema(goal), folds=1), table, as_goal(planted(200, seed=1), goal)


def test_metrics_of_a_number():
    model, table, test = trained("CONTINUOUS")
    found, predicted = textop.evaluate(model, test), model.score(test).prediction
    assert found["metrics"] == pytest.approx(
        {
            "r2": peer.r2_score(test.y, predicted),
            "rmse": peer.root_mean_squared_error(test.y, predicted),
            "mae": peer.mean_absolute_error(test.y, predicted),
            "pearson": np.corrcoef(test.y, predicted)[0, 1],
        }
    )
    assert found["baseline"]["mae"] == pytest.approx(abs(test.y - table.y.mean()).mean())


@pytest.mark.parametrize(("goal", "average"), [("BOOLEAN", "binary"), ("CATEGORICAL", "macro")])
def test_metrics_of_classes(goal, average):
    model, table, test = trained(goal)
    found, scores = textop.evaluate(model, test), model.score(test)
    chances, pair = scores.filter(like="probability").to_numpy(), (test.y, scores.prediction)
    ranked = chances[:, 1] if goal == "BOOLEAN" else chances
    assert found["metrics"] == pytest.approx(
        {
            "rocAuc": peer.roc_auc_score(test.y, ranked, multi_class="ovr"),
            "accuracy": peer.accuracy_score(*pair),
            "precision": peer.precision_score(*pair, average=average),
            "recall": peer.recall_score(*pair, average=average),
            "f1": peer.f1_score(*pair, average=average),
            "logLoss": peer.log_loss(test.y, chances),
        }
        | (
            {"averagePrecision": peer.average_precision_score(test.y, ranked)}
            if goal == "BOOLEAN"
            else {}
        ),
        rel=1e-5,
    )
    assert found["confusionMatrix"] == peer.confusion_matrix(*pair).tolist()
    assert found["baseline"]["accuracy"] == (test.y == table.y.mode()[0]).mean()
    assert found["baseline"]["rocAuc"] == 0.5


def test_unseen_classes_count_as_wrong():
    model, _, test = trained("CATEGORICAL")
    before = textop.evaluate(model, test[20:])["metrics"]["accuracy"]
    test.loc[:19, "y"] = "new"
    with pytest.warns(TextopWarning, match='y: 20 of the rows .* "new". The first is row 1'):
        found = textop.evaluate(model, test)
    assert found["unseenClasses"] == ["new"]
    assert found["metrics"]["accuracy"] == pytest.approx(before * 0.9)


def test_undefined_metrics_are_null():
    model, _, test = trained("BOOLEAN")
    test = test.astype({"y": object})
    test.loc[1:, "y"] = None
    found = json.loads(json.dumps(textop.evaluate(model, test), allow_nan=False))
    assert (found["rows"], found["rowsWithoutGoal"], found["metrics"]["rocAuc"]) == (1, 199, None)


def test_drift_is_reported_beside_the_training_share():
    model, _, test = trained("CONTINUOUS")
    drift = textop.evaluate(model, test.assign(notes="leak neu"))["drift"]["notes"]
    assert drift["unknownShare"] == 0.5
    assert drift["trainingShare"] < 0.05


def test_the_training_rows_are_recognised():
    model, table, _ = trained("CONTINUOUS")
    with pytest.warns(TextopWarning, match="was trained on"):
        textop.evaluate(model, table)


def test_mistakes():
    model, table, test = trained("CATEGORICAL")
    for wrong, message in [
        (test.drop(columns="y"), 'no column "y"'),
        (test[:0], "no row has a value"),
        (test.assign(y=test.noise), "Spell the goal as it was in training"),
    ]:
        with pytest.raises(textop.TextopError, match=message):
            textop.evaluate(model, wrong)
    with pytest.raises(textop.TextopError, match="predicts no goal"):
        textop.evaluate(textop.fit(table, goal="y"), test)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = as_goal(planted(200), "BOOLEAN").astype({"y": object})
    table.loc[:4, "y"] = None
    table.to_csv("t.csv", index=False)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        return stop.value.code, "".join(capsys.readouterr())

    return run


def test_commands_summarise(run):
    code, said = run("train t.csv --goal y --learner linear --max-allowed-fields 9 -o m.onnx")
    assert code == 0
    for part in [
        "5 rows with no goal",
        "in 3 folds",
        "baseline",
        "Confusion",
        "textop score m.onnx",
    ]:
        assert part in said
    code, said = run("evaluate m.onnx t.csv")
    assert code == 0
    for part in ["ROC AUC", "Confusion", "outside the vocabulary"]:
        assert part in said


def test_json_is_what_python_gives(run):
    _, said = run("train t.csv --goal y --learner linear --group site --folds 2 -o m.onnx --json")
    model = textop.train("t.csv", "y", learner="linear", group="site", folds=2)
    assert json.loads(said)["validation"] == model.metadata.validation
    assert textop.load("m.onnx").content == model.content


def test_an_output_that_cannot_be_written_is_refused_before_training(run):
    code, said = run("train t.csv --goal nothing -o absent/m.onnx")
    assert code == 2
    assert "Create the folder first" in said
