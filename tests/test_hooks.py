"""Plugins add things by name, and a broken one is an error."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

import textop
from textop.plugin import (
    Encoding,
    FeatureKind,
    FittedField,
    OpType,
    PatternTokenizer,
    Step,
    graph,
    hookimpl,
    op,
)
from textop.testing import check_feature_kind

ROWS = ["PX-200 and px-300 leak", "px-200 and PX-300 seal"]


def plugin(hook, **things):
    return SimpleNamespace(**{hook: hookimpl(lambda: things)})


@dataclass(frozen=True)
class WordCount(Step):
    known: object
    error: int
    names = ("words",)

    def transform(self, text):
        return text.words(self.known).lengths.reshape(-1, 1)

    def export(self, text):
        return text.words(self.known).lengths.reshape(-1, 1) + self.error


class Length(FeatureKind):
    error: int = 0

    def fit(self, text):
        return WordCount(text.vocabulary.words, self.error)


def test_a_tokenizer_and_a_stop_list():
    plugins = [
        plugin("textop_tokenizers", parts=lambda options: PatternTokenizer(r"\w+")),
        plugin("textop_stop_lists", prefixes=lambda: ["PX"]),
    ]
    featurizer = textop.TextFeaturizer(
        tokenizer="parts", stop_words="prefixes", max_ngram_size=1, plugins=plugins
    ).fit(ROWS)
    names = ["counts__200", "counts__300", "counts__and"]
    assert featurizer.get_feature_names_out().tolist() == names
    assert featurizer.to_model().transform({"text": ["px 200/200"]}).tolist() == [[2, 0, 0]]


def test_an_op_type():
    class Sine(Step):
        names = ("",)

        def transform(self, column):
            return np.sin(np.asarray(column.fill_null(0))).reshape(-1, 1)

        def export(self, column):
            return graph.where(~op.IsNaN(column), op.Sin(column), 0).reshape(-1, 1)

    class Angle(OpType):
        value_type = "number"

        def fit(self, field, column, context):
            return FittedField([Encoding(field.name, "sine", Sine())], column)

    schema = [{"fieldName": "turn", "opType": "ANGLE"}]
    featurizer = textop.Featurizer(schema, plugins=[plugin("textop_op_types", ANGLE=Angle())])
    model = featurizer.fit({"turn": [0.0, 1.0]}).to_model()
    assert model.feature_names == ["turn__sine"]
    assert model.transform({"turn": [np.pi / 2]}).tolist() == [[1]]


def test_a_graph_that_differs_from_its_kernel_is_not_saved(tmp_path):
    plugins = [plugin("textop_feature_kinds", length=Length)]
    check_feature_kind({"kind": "length"}, plugins=plugins)
    wrong = textop.TextFeaturizer(features=[{"kind": "length", "error": 1}], plugins=plugins)
    with pytest.raises(textop.TextopError, match='graph of "length" differs from training'):
        wrong.fit(ROWS).save(tmp_path / "features.onnx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (plugin("textop_feature_kinds", counts=Length), '"counts" is registered by both'),
        (plugin("textop_feature_kind", length=Length), "unknown hook 'textop_feature_kind'"),
    ],
)
def test_a_broken_plugin(broken, message):
    with pytest.raises(textop.TextopError, match=message):
        textop.TextFeaturizer(plugins=[broken]).fit(ROWS)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"features": [{"kind": "tfdif"}]}, 'no feature kind "tfdif". Did you mean "tfidf"'),
        ({"features": [{"kind": "tfidf", "normalise": True}]}, 'Did you mean "normalize"'),
        ({"stop_words": "germn"}, 'Did you mean "german"'),
        ({"stem": "englsh"}, 'Did you mean "english"'),
        ({"tokenizer": {"pattern": "(?<=a)b"}}, "RE2"),
    ],
)
def test_a_misspelt_setting_suggests_the_right_one(setting, message):
    with pytest.raises(textop.TextopError, match=message):
        textop.TextFeaturizer(**setting).fit(ROWS)
