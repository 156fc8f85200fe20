"""What a notebook shows for a model, clusters or a featurizer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textop.modelfile.descriptions import check_findings, described_blocks
from textop.rendering.engine import render

if TYPE_CHECKING:
    from textop.features import Transform
    from textop.modelfile.file import ModelFile


def model_html(model: ModelFile) -> str:
    check_findings(model)
    about, findings = model.metadata, model.metadata.model_extra or {}
    summary = getattr(model, "summary", None)  # only freshly fitted clusters have typical rows
    saved = findings.get("clusters") or []
    clusters = saved if summary is None else summary.to_dict("records")
    what = f"model of {about.goal}" if about.goal else "clusters" if clusters else "transform"
    return render(
        "textop.rendering",
        "notebook.html",
        title=f"textop {what}",
        rows=about.rows,
        blocks=[(info.field, info.kind, names) for info, names, _ in described_blocks(model)],
        validation=findings.get("validation"),
        clusters=clusters,
    )


def transform_html(title: str, transform: Transform, rows: int) -> str:
    blocks = [(e.field, e.kind, e.step.names) for e in transform.encodings]
    return render(
        "textop.rendering",
        "notebook.html",
        title=title,
        rows=rows,
        blocks=blocks,
        validation=None,
        clusters=[],
    )
