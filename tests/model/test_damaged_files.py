"""Whatever a model file holds, only textop's own errors come out, and no other file is read."""

from contextlib import suppress

import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textop
from tests.model.editing import with_metadata
from tests.support import fit_text
from textop.testing import generated_rows

ROWS = {"notes": generated_rows(40)}
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)


@pytest.fixture(scope="module", params=["dense", "sparse", "model"])
def content(request):
    if request.param == "model":
        table = ROWS | {"leaks": ["leak" in row for row in ROWS["notes"]]}
        return textop.train(table, "leaks", learner="linear").content
    return fit_text(ROWS["notes"]).to_model(sparse=request.param == "sparse").content


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged") / "model.onnx"


def use(path, content):
    path.write_bytes(content)
    model = textop.load(path)
    return model.transform(ROWS) if model.is_transform else model.score(ROWS)


def largest_constant(graph):
    (branch,) = [a.g for a in graph.graph.node[-1].attribute if a.name == "then_branch"]
    return max(branch.initializer, key=lambda tensor: len(tensor.raw_data))


@pytest.mark.parametrize(
    "change",
    [(b'"rows":40', b'"rows":41'), (b'Version":2', b'Version":1'), (b"aChecks", b"aChucks")],
)
def test_the_checksum_covers_the_metadata(path, content, change):
    with pytest.raises(textop.TextopError, match="checksum"):
        use(path, content.replace(*change))


@given(st.floats(0, 0.9999))
@settings(max_examples=25)
def test_a_truncated_file(path, content, share):
    with pytest.raises(textop.TextopError, match=r"cut short|not one of textop's"):
        use(path, content[: int(share * len(content))])


@given(st.lists(st.tuples(st.floats(0, 0.9999), st.integers(0, 255)), min_size=1, max_size=3))
def test_changed_bytes(path, content, changes):
    damaged = bytearray(content)
    for share, byte in changes:
        damaged[int(share * len(content))] = byte
    with suppress(textop.TextopError):
        assert use(path, bytes(damaged)).shape[0] == len(ROWS["notes"])


def test_a_changed_weight_is_noticed_but_a_rewritten_file_opens(path, content):
    graph = onnx.load_from_string(content)
    at = content.index(largest_constant(graph).raw_data)
    with pytest.raises(textop.TextopError, match="checksum is wrong"):
        use(path, content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
    graph.doc_string = "approved"
    assert use(path, graph.SerializeToString()).shape[0] == len(ROWS["notes"])


@given(st.data(), values)
def test_changed_metadata(path, content, data, value):
    def change(metadata):
        return metadata | {data.draw(st.sampled_from(sorted(metadata))): value}

    with suppress(textop.TextopError):
        assert use(path, with_metadata(content, change)).shape[0] == len(ROWS["notes"])


def test_a_newer_format(path, content):
    with pytest.raises(textop.TextopError, match=r"format version 99.*Upgrade textop"):
        use(path, with_metadata(content, lambda metadata: metadata | {"formatVersion": 99}))


def test_a_foreign_model(path, content):
    graph = onnx.load_from_string(content)
    del graph.metadata_props[:]
    with pytest.raises(textop.TextopError, match="not one of textop's"):
        use(path, graph.SerializeToString())


@pytest.mark.parametrize("is_absolute", [False, True])
def test_weights_in_another_file_are_not_read(path, content, is_absolute, monkeypatch):
    monkeypatch.chdir(path.parent)
    graph = onnx.load_from_string(content)
    weights = largest_constant(graph)
    side_file = path.with_name("weights.bin")
    side_file.write_bytes(weights.raw_data)
    location = str(side_file) if is_absolute else side_file.name
    onnx.external_data_helper.set_external_data(weights, location)
    weights.ClearField("raw_data")
    with pytest.raises(textop.TextopError, match="needs other files"):
        use(path, graph.SerializeToString())


def test_a_missing_file_and_a_huge_one(tmp_path):
    with pytest.raises(textop.TextopError, match="No such file"):
        textop.load(tmp_path / "absent.onnx")
    with (tmp_path / "huge.onnx").open("wb") as file:
        file.truncate(3 * 2**30)
    with pytest.raises(textop.TextopError, match="larger than 2 GB"):
        textop.load(tmp_path / "huge.onnx")
