"""Whatever a schema holds, it loads and can be saved, or it raises SchemaError."""

import json
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from textop.errors import SchemaError
from textop.schema import Field, TextOptions, load_schema

EXAMPLES = sorted((Path(__file__).parents[2] / "schemas").glob("[wt]*"))
KEYS = [*Field.known_keys(), *TextOptions.known_keys(), "min", "max", "rows", "kind", "pattern"]
SYNTAX = [*"[]{}:,-&*!?|>'\"#%\n\t\0", "<<: ", "&a ", "*a", "!!set ", "1e999", "\\ud800", "NaN"]

words = st.sampled_from(KEYS) | st.text(st.characters(), max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
blocks = st.dictionaries(words, values, max_size=2)
quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def check(source):
    try:
        schema = load_schema(source)
    except SchemaError:
        return
    saved = json.dumps(schema.as_given(), allow_nan=False, ensure_ascii=False).encode()
    assert load_schema(json.loads(saved)).names == schema.names


@quick
@given(blocks, blocks, blocks)
def test_any_values(field_keys, text_keys, feature_keys):
    field = {"fieldName": "a", "opType": "TEXT"}
    check([field | field_keys])
    check([field | {"text": text_keys}])
    check([field | {"text": {"features": [{"kind": "counts"} | feature_keys]}}])
    check(field_keys)


@quick
@given(
    example=st.sampled_from(EXAMPLES),
    edits=st.lists(
        st.tuples(
            st.integers(0, 2_000),
            st.integers(0, 8),
            st.sampled_from(SYNTAX).map(str.encode) | st.binary(max_size=3),
        ),
        max_size=3,
    ),
    suffix=st.sampled_from([".json", ".yaml"]),
)
def test_damaged_files(tmp_path_factory, example, edits, suffix):
    content = bytearray(example.read_bytes())
    for at, length, insert in edits:
        start = at % len(content)
        content[start : start + length] = insert
    path = tmp_path_factory.getbasetemp() / f"damaged{suffix}"
    path.write_bytes(content)
    check(path)
