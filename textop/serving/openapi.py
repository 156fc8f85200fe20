"""The service's OpenAPI description, made from the model's schema."""

from typing import Any

from textop.model import Model
from textop.serving.answers import Answerer
from textop.tables import STRING_TYPES

Json = dict[str, Any]

_TYPES = dict.fromkeys(STRING_TYPES, "string") | {"boolean": "boolean", "date": "string"}
_EXAMPLES = {"string": "some text", "number": 1, "boolean": True, "date": "2024-01-31 14:30"}
_PREDICTIONS = {"number": "number", "boolean": "boolean", "classes": "string", "labels": "string"}
_TOP = {
    "name": "top",
    "in": "query",
    "description": "Add the likeliest classes: class_1, confidence_1 and so on.",
    "schema": {"type": "integer", "minimum": 0},
}
_MOST_LISTED = 500  # columns; documentation pages stall on more


def scoring_operation(model: Model, answerer: Answerer, max_body: int) -> Json:
    problem = {
        "detail": {"type": "string", "description": "The cause and the fix."},
        "row": {"type": ["integer", "null"], "description": "Counted from 1."},
        "field": {"type": ["string", "null"]},
    }
    refused = _content({"type": "object", "properties": problem, "required": ["detail"]})
    too_large = f"The body is over {max_body:,} bytes, or has over {answerer.max_rows:,} rows."
    return {
        "summary": "Compute features" if model.is_transform else f"Predict {model.metadata.goal}",
        "parameters": [_TOP] * bool(model.probability_names),
        "requestBody": {"required": True, **_rows(_request_row(model), maxItems=answerer.max_rows)},
        "responses": {
            "200": {"description": "A row for each, in order.", **_rows(_answer(model, answerer))},
            "413": {"description": too_large, **refused},
            "422": {"description": "A row can't be read. No row was scored.", **refused},
        },
    }


def _request_row(model: Model) -> Json:
    fields = {name: _identifier() for name in model.metadata.identifiers}
    for name, value_type in model.inputs.items():
        field, kind = model.schema.field(name), _TYPES.get(value_type, "number")
        fields[name] = {
            "type": [kind, "null"],
            "description": f"{field.op_type}; null if missing.",
            # Not an enum: a value that training never saw is scored too.
            "examples": (kind == "string" and field.values)
            or [_EXAMPLES.get(value_type, _EXAMPLES[kind])],
        }
    return {"type": "object", "properties": fields, "required": list(model.inputs)}


def _answer(model: Model, answerer: Answerer) -> Json:
    columns = {name: _identifier() for name in answerer.identifiers.values()}
    columns |= {name: {"type": "number"} for name in answerer.names[:_MOST_LISTED]}
    if not model.is_transform:
        columns["prediction"] = {"type": _PREDICTIONS[model.metadata.task]}
        if model.metadata.task == "classes":
            columns["prediction"]["enum"] = model.metadata.classes
    if "sure" in model.decisions:
        columns["sure"] = {"type": "boolean"}
    row = {"type": "object", "properties": columns}
    return row | ({"description": "Features that are 0 are left out."} if model.is_sparse else {})


def _identifier() -> Json:
    return {"type": ["string", "number", "null"], "description": "Copied to the answer."}


def _rows(row: Json, **limits: int) -> Json:
    rows = {"type": "array", "items": row, **limits}
    return _content({"type": "object", "properties": {"rows": rows}, "required": ["rows"]})


def _content(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}
