"""The report's account of each field, and of the terms that a text field has."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from textop.analytics.study import Study
from textop.analytics.variables import Categories, Numbers, Terms, Variable
from textop.schema import Field

_COMMONEST = 40


def describe_fields(study: Study) -> list[dict[str, Any]]:
    return [_described(study, field) for field in study.transform.schema]


def _described(study: Study, field: Field) -> dict[str, Any]:
    name, missing = field.name, None
    if name in study.transform.inputs:
        column = study.table[name]
        blank = (
            pc.equal(column.fill_null(""), "") if name in study.text_fields else column.is_null()
        )
        missing = float(np.mean(np.asarray(blank)))
    own = [variable for variable in study.variables if variable.field == name]
    terms = next((variable for variable in own if isinstance(variable, Terms)), None)
    return {
        "name": name,
        "op_type": field.op_type,
        "missing": missing,
        "holds": _holds(own[0]) if own else "not used",
        "blocks": [(b.encoding.kind, b.width) for b in study.blocks if b.encoding.field == name],
        "vocabulary": _commonest(terms) if terms else [],
    }


def _holds(variable: Variable) -> str:
    if isinstance(variable, Categories):
        return f"{len(np.unique(variable.codes)):,} values"
    if isinstance(variable, Terms):
        each = variable.present.nnz / variable.present.shape[0]
        return f"{len(variable.terms):,} terms, {each:.1f} in a row"
    return _span(variable) if variable.feature == variable.field else "derived numbers"


def _span(variable: Numbers) -> str:
    known = variable.values[~np.isnan(variable.values)]
    if not len(known):
        return "no values"
    return f"{known.min():,.6g} to {known.max():,.6g}, median {np.median(known):,.6g}"


def _commonest(variable: Terms) -> list[tuple[str, int]]:
    rows = np.diff(variable.present.indptr)
    return [
        (variable.terms[at], int(rows[at])) for at in np.argsort(-rows, kind="stable")[:_COMMONEST]
    ]
