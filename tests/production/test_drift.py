import json

import pytest

import textop
from tests.support import text_schema
from textop.cli import main

# "oil" and "leak" are in two rows or more. Of the 100 words that are kept, 20 are in only one.
TRAINING = {
    "notes": [f"The oil leak x{at}" if at % 2 else "oil, a leak" for at in range(40)],
    "cost": [float(at % 2) for at in range(40)],
}
NEW = {"notes": ["OIL on the gasket", None, "leak", "new pump hose"], "cost": [0, 1, 0, 1]}


def train(*kinds, **options):
    schema = text_schema({"features": [{"kind": kind} for kind in kinds]})
    schema.append({"fieldName": "cost", "opType": "CONTINUOUS"})
    return textop.train(TRAINING, "cost", schema, learner="linear", **options)


@pytest.mark.parametrize("kinds", [["counts"], ["chars"], ["stats", "tfidf", "chars"]])
def test_the_file_alone_gives_both_shares(tmp_path, kinds):
    train(*kinds).save(tmp_path / "model.onnx")
    model = textop.load(tmp_path / "model.onnx")
    drift = {"notes": {"words": 6, "unknownShare": 4 / 6, "trainingShare": 0.2}}
    assert model.score(NEW).attrs["drift"] == drift
    assert model.score(TRAINING).attrs["drift"]["notes"]["unknownShare"] == 0.2
    assert model.score({"notes": []}).attrs["drift"]["notes"]["unknownShare"] is None
    assert [given.name for given in model.session.get_inputs()] == ["notes"]


def test_batches_and_explanations_count_each_word_once(model, orders, small_chunks):
    drift = model.score(orders[:120], important_fields=1).attrs["drift"]
    assert drift == model.score(orders[:120]).attrs["drift"]
    whole = model.score(orders).attrs["drift"]["notes"]
    assert whole["unknownShare"] == whole["trainingShare"] > 0


def test_score_and_evaluate_report_it(tmp_path, capsys):
    train("counts").save(model := tmp_path / "model.onnx")
    rows = [dict(zip(NEW, row, strict=True)) for row in zip(*NEW.values(), strict=True)]
    (data := tmp_path / "new.json").write_text(json.dumps(rows))

    def run(command, *options):
        with pytest.raises(SystemExit, match="0"):
            main([command, str(model), str(data), *options])
        return capsys.readouterr()

    line = "notes: 66.7% of words are outside the vocabulary (20.0% in training)."
    assert line in run("score").err
    assert line in run("evaluate").out
    assert json.loads(run("evaluate", "--json").out)["drift"]["notes"]["unknownShare"] == 4 / 6
