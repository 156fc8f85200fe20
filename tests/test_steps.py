"""What a step declares is all that the platform goes by."""

from collections import Counter
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import textop
from textop import demo
from textop.plugin import FeatureKind, Step, graph, hookimpl
from textop.registry import registry_with
from textop.testing import check_feature_kind

ORDERS = demo.work_orders(300)


def plugin(hook, **things):
    return SimpleNamespace(**{hook: hookimpl(lambda: things)})


def kind_of(step):
    class Kind(FeatureKind):
        def fit(self, text):
            return step

    return [plugin("textop_feature_kinds", outside=Kind)]


def notes(*kinds, name="notes"):
    return {"fieldName": name, "opType": "TEXT", "text": {"features": list(kinds)}}


@dataclass
class IsEmpty(Step):
    """Through a layer of weights, as an encoder would be."""

    cache_key: object = None
    batch_rows: object = None
    names = ("a", "b")
    weights = np.random.default_rng(0).normal(size=(20_000, 2)).astype(np.float32)

    def __post_init__(self):
        self.batches = []

    def transform(self, text):
        self.batches.append(text.strings.to_pylist())
        return self.weights[[int(row == "") for row in self.batches[-1]]].reshape(-1, 2)

    def export(self, text):
        return graph.const(self.weights)[text.strings.equals("").astype(np.int64)]


def test_outside_names_get_what_the_built_in_ones_do():
    registry = registry_with()
    others = {f"MY_{name}": op_type for name, op_type in registry.op_types.items()}
    plugins = [
        plugin("textop_op_types", **others),
        plugin("textop_feature_kinds", mine=registry.feature_kinds["counts"]),
    ]
    fields = [{"fieldName": "machine", "opType": "CATEGORICAL"}, notes({"kind": "counts"})]
    renamed = [{"fieldName": "machine", "opType": "MY_CATEGORICAL"}, notes({"kind": "mine"})]
    found = []
    for schema in (fields, renamed):
        model = textop.train(ORDERS, demo.GOAL, schema, learner="boosting", plugins=plugins)
        signals = textop.signals(ORDERS, demo.GOAL, schema, plugins=plugins)
        terms = textop.inspect(model)["strongestTerms"]
        scores = model.score(ORDERS[:20], important_fields=2).to_dict()
        found.append((scores, signals[["label", "score"]].to_dict(), terms))
    assert found[0][2]
    assert found[0] == found[1]


def test_a_step_that_needs_no_fitting_sees_each_text_once():
    models = []
    for step in (IsEmpty(), IsEmpty(cache_key="weights")):
        schema = [notes({"kind": "outside"}, {"kind": "counts"})]
        options = {"learner": "linear", "folds": 3, "plugins": kind_of(step)}
        models.append(textop.train(ORDERS, demo.GOAL, schema, **options).content)
    assert set(Counter(row for batch in step.batches for row in batch).values()) == {1}
    assert models[0] == models[1]


def test_a_step_gets_no_more_rows_than_it_can_take(monkeypatch):
    step, sizes = IsEmpty(batch_rows=7), []
    model = textop.fit(ORDERS, [notes({"kind": "outside"})], plugins=kind_of(step))
    run = model.run_graph
    monkeypatch.setattr(model, "run_graph", lambda o, f: sizes.append(len(f["notes"])) or run(o, f))
    assert model.transform(ORDERS).shape == (300, 2)
    assert max(map(len, step.batches)) == max(sizes) == 7


def test_weights_that_two_fields_share_are_stored_once():
    schema = [notes({"kind": "outside"}, name=name) for name in ("notes", "machine")]
    model = textop.fit(ORDERS, schema, plugins=kind_of(IsEmpty()))
    assert model.content.count(IsEmpty.weights.tobytes()) == 1


class Inlined(IsEmpty):
    """Then a sum, whose `axes` became an input in opset 13."""

    names = ("sum",)

    def __init__(self, operator="ReduceSum", domain="", version=11):
        self.batches = []
        ends = [helper.make_tensor_value_info(n, TensorProto.FLOAT, [None, None]) for n in "xy"]
        nodes = [
            helper.make_node("Mul", ["x", "two"], ["doubled"]),
            helper.make_node(operator, ["doubled"], ["y"], axes=[1], domain=domain),
        ]
        two = numpy_helper.from_array(np.array([2], np.float32), "two")
        self.model = onnx.helper.make_model(
            helper.make_graph(nodes, "sum", ends[:1], ends[1:], [two]),
            opset_imports=[helper.make_opsetid(*o) for o in {"": 11, domain: version}.items()],
        )

    def transform(self, text):
        return 2 * super().transform(text).sum(axis=1, keepdims=True)

    def export(self, text):
        return graph.inline(self.model, super().export(text))[0]


def test_a_model_of_another_opset_is_converted():
    check_feature_kind({"kind": "outside"}, plugins=kind_of(Inlined()))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (Inlined("Unheard"), "opset 11, which doesn't convert to 20"),
        (Inlined("TreeEnsemble", "ai.onnx.ml", 5), "ai.onnx.ml 5"),
        (Inlined("Sum", "example", 1), "operators from"),
    ],
)
def test_a_model_that_cannot_be_converted_says_why(step, message):
    with pytest.raises(textop.TextopError, match=message):
        textop.fit(ORDERS, [notes({"kind": "outside"})], plugins=kind_of(step))
