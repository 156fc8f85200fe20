"""`report`: every analysis of one table, on one page."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np

from textop.analytics.clusters import MAX_CLUSTERS, find_clusters
from textop.analytics.profiles import Settings, find_profiles, related_rows
from textop.analytics.signals import find_signals, telling_values
from textop.analytics.study import Study
from textop.common import progress
from textop.common.outputs import check_writable, replacing
from textop.detection import Names, schema_for
from textop.errors import DataError, check_whole, note
from textop.learners import learner_named
from textop.registry import registry_with
from textop.rendering.engine import render
from textop.reporting import plots
from textop.reporting.decisions import COVERAGE, decision_view, suspects
from textop.reporting.examples import example_rows
from textop.reporting.fields import describe_fields
from textop.reporting.quality import model_quality
from textop.reporting.terms import quote, telling_terms
from textop.schema import SchemaLike
from textop.schema.spelling import spell
from textop.tables import TableLike, open_table
from textop.training import train

_PROFILES, _MOST_CLUSTERS, _ROWS_IN_A_CLUSTER = 6, 8, 150
_ROWS_FOR_RANGES = 100


@dataclass(frozen=True)
class Report:
    """One HTML page that needs no other file, no script and no network."""

    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        check_writable(path, ".html")
        with replacing(path) as draft:
            draft.write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        size = "width:100%;height:800px;border:0"
        return f'<iframe sandbox style="{size}" srcdoc="{escape(self.html)}"></iframe>'


def report(
    table: TableLike,
    goal: str,
    schema: SchemaLike | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    goal_class: object = None,
    clusters: int | None = None,
    learner: str | Sequence[str] = "auto",
    group: str | Sequence[str] | None = None,
    ignore: Names = (),
    text: Names = (),
    time: str | None = None,
    seed: int = 0,
    plugins: Iterable[object] | None = None,
) -> Report:
    """Signals, profiles, clusters, a model's quality and example rows; saved if given `output`."""
    plugins = None if plugins is None else list(plugins)
    learner_named(learner, registry_with(plugins))  # a misspelt one is refused before any work
    if output is not None:
        check_writable(output, ".html")
    if clusters is not None:
        check_whole("clusters", clusters, 2, MAX_CLUSTERS)
    table = open_table(table)
    schema = schema_for(table, schema, goal, ignore, text, time)
    study = Study.of(table, goal, schema, goal_class=goal_class, seed=seed, plugins=plugins)
    outcome = study.outcome

    def model() -> dict[str, Any]:
        interval = (
            COVERAGE if not outcome.is_share and len(study.table) >= _ROWS_FOR_RANGES else None
        )
        fitted = train(
            study.source,
            goal,
            schema,
            learner=learner,
            group=group,
            interval=interval,
            seed=seed,
            plugins=plugins,
        )
        names, target = [spell(name) for name in fitted.metadata.classes or []], None
        if outcome.classes and not outcome.has_many_targets:
            target = names.index(outcome.classes[0])
        return model_quality(fitted, target) | {
            "examples": example_rows(study, fitted, target),
            "decision": decision_view(fitted.held_out, target),
            "suspects": suspects(study, fitted.held_out),
        }

    parts: dict[str, Callable[[], Any]] = {
        "fields": lambda: describe_fields(study),
        "signals": lambda: find_signals(study).to_dict("records"),
        "profiles": lambda: _profiles(study, group, seed),
        "clusters": lambda: _if_possible("clusters", lambda: _clusters(study, clusters, seed)),
        "model": lambda: _if_possible("model", model),
    }
    found = {}
    with progress.task("Making the report", len(parts)) as advance:
        for name, make in parts.items():
            found[name] = make()
            advance(1)
    found |= {"terms": telling_terms(study, found["signals"]), "telling_values": telling_values}
    page = Report(
        render("textop.reporting", "report.html", outcome=outcome, rows=len(study.table), **found)
    )
    if output is not None:
        page.save(output)
    return page


def _profiles(study: Study, group: str | Sequence[str] | None, seed: int) -> dict[int, list[Any]]:
    """The high ones under 1, and the low ones under -1."""
    evidence, found, quoted = related_rows(study, group), {}, set[str]()
    # That one class of many is rare in some rows is no news.
    counts = {1: 2 * _PROFILES} if study.outcome.has_many_targets else {1: _PROFILES, -1: _PROFILES}
    for sign, count in counts.items():
        settings = Settings(sign, count, seed=seed)
        found[sign] = find_profiles(study, evidence, settings).to_dict("records")
        for profile in found[sign]:
            terms = re.findall(r' has "(.*)"$', "\n".join(profile["conditions"]), re.MULTILINE)
            texts = _quotes(study, profile["example_rows"], terms)
            profile["example"] = min(texts, key=quoted.__contains__)
            quoted.add(profile["example"])
    return found


def _clusters(study: Study, count: int | None, seed: int) -> dict[str, Any]:
    count = count or min(max(len(study.table) // _ROWS_IN_A_CLUSTER, 2), _MOST_CLUSTERS)
    found = find_clusters(study, count, 1, seed)
    names = ["".join(terms[:1]) for terms in found.summary["terms"]]
    return {
        "summary": [
            c | {"quotes": _quotes(study, c["typical_rows"][:2], c["terms"][:6])}
            for c in found.summary.to_dict("records")
        ],
        "map": plots.cluster_map(found.points, found.labels.astype(int), names, seed),
        "palette": plots.PALETTE,
    }


def _quotes(study: Study, source_rows: Sequence[int], terms: Sequence[str]) -> list[str]:
    """Each row around one of the terms that it is quoted for, or else from its start."""
    rows = np.searchsorted(study.rows, source_rows)
    pairs = zip(rows, study.excerpts(rows, 90), strict=True)
    return [quote(study, row, terms) or start for row, start in pairs]


def _if_possible(part: str, make: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Rows too few or too alike for one part still get the others."""
    try:
        return make()
    except DataError as error:
        note(f"The report has no {part}. {error}")
        return {"problem": str(error)}
