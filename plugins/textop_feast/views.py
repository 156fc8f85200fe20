"""Defining the view."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from feast import FeatureView, Field, OnDemandFeatureView, RequestSource
from feast.feature_view_projection import FeatureViewProjection
from feast.types import Array, Bool, Float32, Float64, String

import textop
from textop.plugin import SchemaError, comparable, suggest
from textop_feast.computing import check_pin, results, sha256_of

Source: TypeAlias = FeatureView | FeatureViewProjection | RequestSource

_TYPES = {"float32": Float32, "float64": Float64, "bool": Bool}

# The registry rebuilds a view's function from this text and compares texts to find a change,
# so everything that decides the values is in it as a literal.
_FUNCTION = """\
def textop_features(rows):
    import textop_feast

    return textop_feast.compute(
        rows, path={path!r}, sha256={sha256!r}, inputs={inputs!r}, as_vector={as_vector!r},
        views={views!r},
    )
"""


def feature_view(
    path: str | os.PathLike[str],
    sources: Source | Sequence[Source],
    *,
    name: str | None = None,
    inputs: Mapping[str, str] | None = None,
    as_vector: bool = False,
    sha256: str | None = None,
    **options: Any,
) -> OnDemandFeatureView:
    """The view that runs this file, and no other that takes its place, on the sources' features.

    `inputs` maps the model's fields to features of other names. With `as_vector`, a transform
    gives one array, "features". With `sha256`, even applying the view refuses another file.
    Further options, such as `owner`, go to `OnDemandFeatureView`.
    """
    path, model = Path(path).absolute(), textop.load(path)
    if sha256 is not None:
        check_pin(model, path, sha256)
    if as_vector and not model.is_transform:
        raise SchemaError(f"{path.name} is a model, and as_vector is for a transform. Drop it.")
    sources = list(sources) if isinstance(sources, Sequence) else [sources]
    matched = _match(model, sources, inputs or {})
    stored = {
        s.name: [f.name for f in _features_of(s)]
        for s in sources
        if not isinstance(s, RequestSource)
    }
    views = {view: names for view, names in stored.items() if {*names} & {*matched.values()}}
    text = _FUNCTION.format(
        path=str(path),
        sha256=sha256_of(model),
        inputs=matched,
        as_vector=bool(as_vector),
        views=views,
    )
    defined: dict[str, Any] = {}
    exec(text, defined)
    no_rows = results(model, {field: [] for field in matched}, matched, as_vector)
    return OnDemandFeatureView(
        name=name or re.sub(r"[^A-Za-z0-9]+", "_", path.stem).strip("_") or "textop",
        sources=sources,
        schema=[
            Field(name=column, dtype=Array(Float32) if as_vector else _TYPES.get(kind.name, String))
            for column, kind in no_rows.dtypes.items()
        ],
        mode="pandas",
        udf=defined["textop_features"],
        udf_string=text,
        **options | {"tags": {**options.get("tags", {}), "textop_sha256": sha256_of(model)}},
    )


def _match(model: textop.Model, sources: list[Source], given: Mapping[str, str]) -> dict[str, str]:
    """The feature that each of the model's inputs is read from."""
    for field in given:
        if field not in model.inputs:
            raise SchemaError(f'inputs: the model has no "{field}". {suggest(field, model.inputs)}')
    offered = [feature for source in sources for feature in _features_of(source)]
    matched = {}
    for field, value_type in model.inputs.items():
        wanted = given.get(field, field)
        found = [feature for feature in offered if feature.name == wanted] or [
            feature for feature in offered if comparable(feature.name) == comparable(wanted)
        ]
        if len(found) > 1:
            raise SchemaError(f'{field}: several sources have "{wanted}". Select it from one.')
        if not found:
            raise SchemaError(
                f'{field}: no source has a feature "{wanted}". '
                f"{suggest(wanted, [feature.name for feature in offered]) if offered else ''} "
                "List it in a source's schema, or name another in `inputs`."
            )
        if ":" in found[0].name:
            raise SchemaError(
                f"{field}: Feast can't refer to a feature with a colon in its name. Rename the "
                "feature, and give its name in `inputs`."
            )
        if found[0].dtype == String and value_type in ("number", "boolean"):
            raise SchemaError(
                f'{field}: the feature "{found[0].name}" is a String, and the model takes a '
                f"{value_type}. Store it as {'Float64' if value_type == 'number' else 'Bool'}."
            )
        matched[field] = found[0].name
    return matched


def _features_of(source: Source) -> list[Field]:
    if isinstance(source, RequestSource):
        return list(source.schema)
    if isinstance(source, FeatureView):
        return list(source.projection.features)
    if isinstance(source, FeatureViewProjection):
        return list(source.features)
    raise SchemaError(
        f"A source is a FeatureView or a RequestSource, not a {type(source).__name__}."
    )
