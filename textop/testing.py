"""The conformance check that every feature kind should pass, built in or not."""

import pickle
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from textop.estimators import Featurizer
from textop.features import dense
from textop.features.verification import differing_rows
from textop.model import Model

_PARTS = ["pump", "hose", "Main Valve", "seal", "bucket", "crème", "синий", "电池", "PX-200"]
_FAULTS = ["is leaking", "not working", "cracked", "worn out", "replaced", "at 3.5 bar", "$20"]

ODD_ROWS: list[str | None] = [
    None,
    "",
    " \t\n",
    "?! ...",
    "the of and",
    "entirely unseen zzyzx",
    "PUMP Hose, (SEAL)!",
    "CRE\u0300ME crème СИНИЙ 电池很好。",
    "pump\x1fhose\u00a0seal\u2028\x00",
    "İ ς ß 👍🏽 \u0301",
    "<p>pu\u00admp<br>ho&#x73;e &amp; cr&egrave;me &#30005;&#128077;</p>",
    "x" * 70,
    "pump is leaking. " * 400,
]


def check_feature_kind(
    feature: Mapping[str, Any],
    *,
    plugins: Iterable[object] | None = None,
    rows: Sequence[str] | None = None,
    text: Mapping[str, Any] | None = None,
    fields: Mapping[str, Sequence[Any]] | None = None,
) -> None:
    """Raise an error unless the kind keeps textop's promise.

    `feature` is an entry of `features`, and `plugins` are any that aren't installed. The kind is
    fitted on `rows` (by default 120 generated ones), with the other keys of the `text` block and
    any other `fields` that it reads.

    >>> check_feature_kind({"kind": "tfidf", "normalize": True})
    """
    rows = generated_rows() if rows is None else list(rows)
    block = {**(text or {}), "features": [dict(feature)]}
    schema = [{"fieldName": "notes", "opType": "TEXT", "text": block}]
    table = {"notes": rows, **(fields or {})}
    featurizer, again = Featurizer(schema, plugins=plugins), Featurizer(schema, plugins=plugins)
    while_fitting = dense(featurizer.fit_transform(table))
    model = featurizer.to_model()

    names = model.feature_names
    _require(len(set(names)) == len(names) == while_fitting.shape[1], "one name for each column")
    _require(again.fit(table).to_model().content == model.content, "the same file from each fit")

    batch = [*rows, *ODD_ROWS]
    kernel = dense(featurizer.transform({"notes": batch}))
    _require(bool(np.isfinite(kernel).all()), "finite values, also for empty and odd rows")
    _require_equal(while_fitting, kernel[: len(rows)], batch, "fit_transform to equal transform")
    restored = pickle.loads(pickle.dumps(featurizer.transform_))
    _require(restored.names == names, "a step that can be pickled")
    _require(featurizer.transform({"notes": []}).shape == (0, len(names)), "no rows to transform")

    together = _run(model, batch)
    _require_equal(kernel, together, batch, "the graph to equal the kernel")
    _require(_run(model, []).shape == (0, len(names)), "the graph to take no rows")
    for at, row in list(enumerate(batch))[-len(ODD_ROWS) - 5 :]:
        alone = dense(featurizer.transform({"notes": [row]}))
        _require_equal(kernel[[at]], alone, [row], "the kernel to ignore a row's neighbours")
        same = np.array_equal(_run(model, [row])[0], together[at])
        _require(same, f"the graph to give {row!r:.60} the very same values alone and in a batch")
    _require_equal(together[[len(rows)] * 8], _run(model, [None] * 8), batch, "a batch of no text")


def generated_rows(count: int = 120) -> list[str]:
    """Short fault reports in mixed case and several scripts."""
    random = np.random.default_rng(0)
    return [
        " and ".join(
            f"the {random.choice(_PARTS)} {random.choice(_FAULTS)},"
            for _ in range(random.integers(1, 4))
        )
        for _ in range(count)
    ]


def _run(model: Model, rows: Sequence[str | None]) -> np.ndarray:
    feeds = {"notes": np.array([row or "" for row in rows], object)}
    return np.asarray(model.session.run(None, feeds)[0])


def _require(holds: bool, expectation: str) -> None:
    if not holds:
        raise AssertionError(f"Expected {expectation}.")


def _require_equal(a: np.ndarray, b: np.ndarray, rows: Sequence[Any], expectation: str) -> None:
    differing = differing_rows(a, b)
    example = f"{rows[differing[0]]!r:.60}" if len(differing) else ""
    _require(not len(differing), f"{expectation}, but {len(differing)} rows differ, as {example}")
