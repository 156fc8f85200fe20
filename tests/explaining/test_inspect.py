import base64
import copy
import json
import random
from pathlib import Path

import numpy as np
import pytest

import textop
from tests.model.editing import with_metadata
from textop import demo
from textop.errors import ModelFileError

TEXT = {"stem": "english", "maxVocabSize": 60, "features": [{"kind": "counts"}]}
TEXT["features"] += [{"kind": "lsa", "components": 3}, {"kind": "eigenwords", "components": 3}]
SCHEMA = [field | {"text": TEXT} if field["opType"] == "TEXT" else field for field in demo.SCHEMA]


@pytest.fixture(scope="module")
def rich(orders):
    return textop.train(orders, demo.GOAL, SCHEMA, learner="linear")


def metadata_of(model):
    metadata = json.loads(model.session.get_modelmeta().custom_metadata_map["textop"])
    del metadata["metadataChecksum"]
    return metadata


def save_with(model, metadata, path="edited.onnx"):
    Path(path).write_bytes(with_metadata(model.content, lambda _: metadata))
    return path


def with_vectors(model, words, rows):
    metadata = metadata_of(model)
    values = base64.b64encode(np.array(rows, "<f2").tobytes()).decode()
    metadata["blocks"][-1]["wordVectors"] = {"words": words, "dimensions": 2, "values": values}
    return save_with(model, metadata)


def test_the_summary_shows_each_part(folder, run, rich):
    rich.save("rich.onnx")
    code, out, _ = run("inspect", "rich.onnx")
    found = textop.inspect("rich.onnx")
    lsa = next(block for block in found["blocks"] if block["kind"] == "lsa")
    assert code == 0
    assert f"{found['validation']['metrics']['rocAuc']:.3f}" in out
    assert ", ".join(lsa["topWords"][0][:3]) in out
    assert found["strongestTerms"][0]["term"] in out
    assert '"stem": "english"' in out
    assert f"onnxruntime {found['versions']['onnxruntime']}" in out


def test_json_is_what_python_gives(folder, run, model):
    code, out, _ = run("inspect", "model.onnx", "--json", "--top", 3)
    found = json.loads(out)
    assert (code, found) == (0, textop.inspect(model, top=3))
    assert found["featureNames"] == model.feature_names
    assert [term["effect"] > 0 for term in found["strongestTerms"]] == [True] * 3 + [False] * 3


def test_a_strongest_terms_effect_is_the_change_from_an_empty_text(model, orders):
    terms = textop.inspect(model)["strongestTerms"]
    texts = ["", *(term["term"] for term in terms)]
    rows = [{"notes": t, "hours": orders["hours"].median(), "machine": "never seen"} for t in texts]
    empty, *scores = model.score(rows)["probability_true"]
    assert [t["effect"] for t in terms] == pytest.approx([s - empty for s in scores], abs=1e-6)


def test_the_printed_schema_gives_the_same_features(folder, run, model, orders):
    code, out, _ = run("inspect", "model.onnx", "--schema-only")
    schema = json.loads(out)
    assert code == 0
    assert "text" in next(field for field in schema if field["fieldName"] == "notes")
    again = textop.train(orders, demo.GOAL, schema, learner="linear")
    assert again.feature_names == model.feature_names


def test_a_transform_shows_its_terms(folder, run, orders):
    textop.Featurizer(demo.SCHEMA[3:4]).fit(orders).save("features.onnx")
    found = textop.inspect("features.onnx")
    code, out, _ = run("inspect", "features.onnx")
    assert (code, found["strongestTerms"]) == (0, [])
    assert ", ".join(found["blocks"][0]["names"][:5]) in out


def test_clusters_are_described_and_have_no_important_fields(folder, run, orders):
    textop.clusters(orders, count=3, schema=demo.SCHEMA[:4]).save("clusters.onnx")
    code, out, _ = run("inspect", "clusters.onnx")
    assert code == 0
    assert all(c["terms"][0] in out for c in textop.inspect("clusters.onnx")["clusters"])
    code, _, err = run("score", "clusters.onnx", "orders.csv", "--important-fields", 1)
    assert (code, "no important fields" in err) == (2, True)


def test_neighbours_are_ranked_by_cosine(folder, run, rich):
    words = ["far", "leak", "nothing", "drip", "seep"]
    path = with_vectors(rich, words, [[-1, 0], [2, 0], [0, 0], [30, 40], [0.4, 0.3]])
    near = textop.inspect(path, neighbours="LEAKING", top=4)["neighbours"]
    ours = [(n["word"], n["similarity"]) for n in near if n["kind"] == "eigenwords"]
    assert ours == [("seep", 0.8), ("drip", 0.6), ("nothing", 0), ("far", -1)]
    assert "seep" in run("inspect", path, "--neighbours", "leak")[1]
    assert 'Did you mean "seep"' in run("inspect", path, "--neighbours", "seeep")[2]


def test_eigenwords_give_neighbours(rich):
    near = textop.inspect(rich, neighbours="machine")["neighbours"]
    assert len([n for n in near if n["kind"] == "eigenwords"]) == 10
    assert "machin" not in [n["word"] for n in near]


def test_neighbours_need_vectors(folder, orders):
    textop.Featurizer(demo.SCHEMA[3:4]).fit(orders).save("features.onnx")
    with pytest.raises(textop.TextopError, match="no word vectors"):
        textop.inspect("features.onnx", neighbours="leak")


@pytest.mark.parametrize("rows", [[[1, 0]], [[1, 0], [np.nan, 1]]])
def test_damaged_vectors_are_refused(folder, rich, rows):
    with pytest.raises(ModelFileError, match="wordVectors"):
        textop.inspect(with_vectors(rich, ["leak", "drip"], rows), neighbours="leak")


def test_a_files_text_cannot_command_the_terminal(folder, run, rich):
    metadata = metadata_of(rich)
    metadata["goal"] = metadata["versions"]["onnx"] = "\x1b[2J[bold]"
    metadata["blocks"][-1]["topWords"][0][0] = "\x1b[2J[bold]"
    code, out, _ = run("inspect", save_with(rich, metadata))
    assert (code, out.count(r"\x1b[2J[bold]")) == (0, 3)
    assert "\x1b" not in out


JUNK = [None, True, -1, 10**400, 1.5, "", "x", "\ud800", [], [[1]], ["x"], {}, {"x": "y"}]


def places(value, path=()):
    """The path of each part of some JSON, with one item to stand for a list of plain values."""
    yield path
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from places(inner, (*path, key))
    elif isinstance(value, list):
        for at, inner in enumerate(value):
            if not at or isinstance(inner, dict):
                yield from places(inner, (*path, at))


def damaged(metadata, path, junk):
    holder = metadata = copy.deepcopy(metadata)
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = junk
    return metadata


def test_damaged_metadata_never_gives_a_traceback(folder, run, rich):
    metadata, chance, codes = metadata_of(rich), random.Random(0), set()
    commands = [
        ["inspect", "edited.onnx"],
        ["inspect", "edited.onnx", "--neighbours", "machine"],
        ["score", "edited.onnx", "orders.csv", "--important-fields", 1],
    ]
    for path in chance.sample(list(places(metadata))[1:], 25):
        save_with(rich, damaged(metadata, path, chance.choice(JUNK)))
        codes |= {run(*command)[0] for command in commands}
    assert codes == {0, 2}


@pytest.mark.parametrize(
    ("path", "junk"),
    [
        (("inputs", "hours"), "text"),
        (("inputs", "more"), "number"),
        (("classes",), ["a", "b", "c"]),
        (("task",), "number"),
        (("task",), "transform"),
        (("validation", "metrics", "rocAuc"), "high"),
        (("validation", "baseline"), {}),
        (("validation", "confusionMatrix", 0), [1]),
        (("leaks",), [1]),
        (("blocks", 0, "columns"), 10**6),
        (("blocks", 1, "median"), "x"),
        (("blocks", -1, "topWords"), [["one"]]),
        (("schema", 3, "text", "maxNGramSize"), 99),
        (("schema", 3, "fieldName"), "other"),
    ],
)
def test_damage_is_named_as_the_files(folder, rich, path, junk):
    with pytest.raises(ModelFileError):
        textop.inspect(save_with(rich, damaged(metadata_of(rich), path, junk)), neighbours="oil")
