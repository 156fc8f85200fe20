import json
import re
from pathlib import Path

import pytest

from textop.errors import SchemaError
from textop.schema import json_schema, load_schema

EXAMPLES = Path(__file__).parents[2] / "schemas"
JSON_SCHEMA = EXAMPLES / "dataset.schema.json"


@pytest.fixture
def load_file(tmp_path):
    def load(content, suffix=".yaml", encoding="utf-8"):
        path = tmp_path / f"schema{suffix}"
        path.write_text(content, encoding=encoding)
        return load_schema(path)

    return load


def test_the_json_schema_is_current():
    assert json.loads(JSON_SCHEMA.read_text(encoding="utf-8")) == json_schema(), (
        "Write json.dumps(textop.schema.json_schema(), indent=2) to schemas/dataset.schema.json."
    )


@pytest.mark.parametrize(
    "path", sorted(set(EXAMPLES.glob("*.*")) - {JSON_SCHEMA}), ids=lambda path: path.name
)
def test_each_example_loads_and_survives_a_round_trip(path):
    schema = load_schema(path)
    assert load_schema(json.loads(json.dumps(schema.as_given()))) == schema


def test_json_and_yaml_mean_the_same():
    assert load_schema(EXAMPLES / "work-orders.json") == load_schema(EXAMPLES / "work-orders.yaml")


def test_both_thingworx_forms_mean_the_same():
    bare = load_schema(EXAMPLES / "thingworx-metadata.json")
    assert load_schema(EXAMPLES / "thingworx-rest.json") == bare
    assert bare.field("hours").range.max == 500
    assert bare.field("hours").is_static is False


def test_yaml_words_stay_words(load_file):
    answer, notes = load_file("""
        - {fieldName: no, opType: ORDINAL, values: [no, yes, off, null, 007, 1.10, 2.0, 12:30]}
        - fieldName: 2024
          opType: TEXT
          text: {stopWords: [no, on, true, 1], lowercase: no, maxVocabSize: null}
    """)
    assert (answer.name, notes.name) == ("no", "2024")
    assert answer.values == ["no", "yes", "off", "null", "007", "1.10", "2", "12:30"]
    assert notes.text.stop_words == ["no", "on", "true", "1"]
    assert (notes.text.lowercase, notes.text.max_vocab_size) == (False, None)


def test_yaml_blocks_can_be_shared(load_file):
    _, body = load_file("""
        - {fieldName: title, opType: TEXT, text: &usual {maxNGramSize: 3, maxVocabSize: 5}}
        - {fieldName: body, opType: TEXT, text: {<<: *usual, maxVocabSize: 9}}
    """)
    assert (body.text.max_ngram_size, body.text.max_vocab_size) == (3, 9)


def test_values_are_spelt_as_cells_are():
    given = [{"fieldName": "a", "opType": "ORDINAL", "values": [1.0, "2.0", "TRUE", False, " x"]}]
    assert load_schema(given)[0].values == ["1", "2", "true", "false", "x"]


@pytest.mark.parametrize("suffix", [".json", ".yaml"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_marks(load_file, suffix, encoding):
    assert load_file('[{"fieldName": "é", "opType": "TEXT"}]', suffix, encoding).names == ["é"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"text": {"maxNgramSise": 2}}, 'Did you mean "maxNGramSize"'),
        ({"text": {"minDocumentFrequency": 5}}, "use minDocumentCount"),
        ({"text": {"maxNGramSize": 6}}, "text.maxNGramSize: should be less than or equal to 5"),
        ({"maxVocabSize": 5}, 'belongs inside the field\'s "text" block'),
        ({"values": ["a", "a"]}, "listed twice"),
        ({"range": {"min": 2, "max": 1}}, "Swap them"),
        ({"opType": None}, "opType: this key is required"),
        ({"own": object()}, "JSON"),
        ({"own": "\ud800"}, "JSON"),
    ],
)
def test_a_mistake_names_the_field_and_the_fix(keys, message):
    with pytest.raises(SchemaError, match=f"^notes: .*{re.escape(message)}"):
        load_schema([{"fieldName": "notes", "opType": "TEXT", **keys}])


@pytest.mark.parametrize("suffix", [".json", ".yaml"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "schema"),
        ("[{", "Can't read"),
        ('[{"fieldName": "a", "fieldName": "b"}]', "given twice"),
        ("[" * 40 + "]" * 40, "nested more than"),
        ("[" * 100_000, "nested more than"),
    ],
    ids=["empty", "cut off", "repeated key", "deep", "very deep"],
)
def test_bad_files(load_file, suffix, content, message):
    with pytest.raises(SchemaError, match=message):
        load_file(content, suffix)


@pytest.mark.parametrize("repeat", ["[{0}, {0}, {0}]", "{{<<: [{0}, {0}, {0}]}}"])
def test_aliases_that_multiply_are_refused(load_file, repeat):
    levels = [f"- &a{n + 1} {repeat.format(f'*a{n}')}" for n in range(25)]
    with pytest.raises(SchemaError, match="aliases"):
        load_file("\n".join(["- &a0 {x: 1}", *levels]))


def test_a_schema_that_contains_itself_is_refused(load_file):
    with pytest.raises(SchemaError, match=r"nested|recursive"):
        load_file("&a [*a]")


def test_a_missing_file(tmp_path):
    with pytest.raises(SchemaError, match="No such file"):
        load_schema(tmp_path / "none.json")
