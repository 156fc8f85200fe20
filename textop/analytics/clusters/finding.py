"""`clusters`: fit, describe, export and check."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from textop.analytics.clusters.centres import Centres
from textop.analytics.clusters.describing import describe, typical_rows
from textop.analytics.outcome import one_hot
from textop.analytics.study import Features, Study
from textop.analytics.variables import Categories
from textop.detection import Names, schema_for
from textop.errors import DataError, TextopError, check_whole
from textop.model import Model, package
from textop.modelfile import Metadata
from textop.numerics.information import shared_information
from textop.schema import SchemaLike
from textop.tables import TableLike, open_table

MAX_CLUSTERS = 100
_RESTATED = 0.6  # the share of the clusters' information that one category may have
_TEXT_LEADS = 4.0


class Clusters(Model):
    """A model whose prediction is the cluster: "1" for the largest, then "2", and so on."""

    summary: pd.DataFrame
    """A row for each cluster. Its typical rows are not saved in the file."""
    labels: np.ndarray
    """The cluster of each row that it was fitted on."""
    points: np.ndarray
    """Where those rows are in the space that was clustered."""

    def __reduce__(self) -> tuple[Any, ...]:
        fitted = {name: vars(self)[name] for name in ("summary", "labels", "points")}
        return *super().__reduce__(), fitted

    def __repr__(self) -> str:
        return f"<textop clusters: {len(self.summary)} from {list(self.inputs)}>"


def clusters(
    table: TableLike,
    count: int,
    schema: SchemaLike | None = None,
    *,
    goal: str | None = None,
    goal_class: object = None,
    text_weight: float = 1.0,
    ignore: Names = (),
    text: Names = (),
    time: str | None = None,
    seed: int = 0,
    plugins: Iterable[object] | None = None,
) -> Clusters:
    """`count` clusters over every input field. A `goal` takes no part, and is averaged in each.

    A `text_weight` above 1 leans toward the text, and one below 1 toward the other fields.
    """
    check_whole("count", count, 2, MAX_CLUSTERS)
    if not (isinstance(text_weight, Real) and 0.01 <= text_weight <= 100):
        raise TextopError(f"--text-weight must be from 0.01 to 100, not {text_weight!r}.")
    table = open_table(table)
    schema = schema_for(table, schema, goal, ignore, text, time)
    if goal is not None:
        study = Study.of(table, goal, schema, goal_class=goal_class, seed=seed, plugins=plugins)
        return find_clusters(study, count, text_weight, seed)
    if goal_class is not None:
        raise TextopError("--goal-class names a class of the goal. Give --goal too.")
    return find_clusters(Features.fit(table, schema, seed, plugins), count, text_weight, seed)


def find_clusters(features: Features, count: int, text_weight: float, seed: int) -> Clusters:
    if count > (height := len(features.table)):
        raise DataError(f"{count} clusters need more rows than {height}. Lower --count.")
    centres = Centres.fit(features, count, text_weight, seed)
    # Clusters that only restate a category tell nothing new, so the text then gets more say.
    if text_weight == 1 and features.text_fields and _restates_a_category(centres, features):
        centres = Centres.fit(features, count, _TEXT_LEADS, seed)
    points = centres.space.place(features.blocks)
    labels = centres.nearness(features.blocks).argmax(axis=1)
    described = describe(features, labels)
    metadata = Metadata.of(
        features.transform,
        features.registry,
        task="classes",
        classes=centres.names,
        rows=height,
        clusters=described,
    )
    packed = package(centres.export(features.transform), metadata)
    model = Clusters(packed.content, metadata, packed.session)
    centres.check(model, features)

    summary = pd.DataFrame(described)
    if isinstance(features, Study):
        figures = zip(*features.outcome.means(one_hot(labels).tocsc()), strict=True)
        summary = summary.assign(**pd.DataFrame(features.outcome.record(*own) for own in figures))
    typical = typical_rows(features, labels, np.square(points - centres.points[labels]).sum(axis=1))
    model.summary = summary.assign(
        typical_rows=[features.rows[rows].tolist() for rows in typical],
        typical=[features.excerpts(rows) for rows in typical],
    )
    model.labels, model.points = np.array(centres.names, object)[labels], points
    return model


def _restates_a_category(centres: Centres, features: Features) -> bool:
    labels = centres.nearness(features.blocks).argmax(axis=1)
    most = _RESTATED * shared_information(labels, labels)
    categories = (v.codes for v in features.variables if isinstance(v, Categories))
    return any(shared_information(codes, labels) > most for codes in categories)
