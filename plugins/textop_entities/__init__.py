"""The `entities` feature kind: counts of named things, by name and by class."""

from textop.plugin import FeatureKind, hookimpl
from textop_entities.kind import Entities


@hookimpl
def textop_feature_kinds() -> dict[str, type[FeatureKind]]:
    return {"entities": Entities}
