"""The `topics` feature kind: each row's mixture of LDA or NMF topics."""

from textop.plugin import FeatureKind, hookimpl
from textop_topics.kind import Topics


@hookimpl
def textop_feature_kinds() -> dict[str, type[FeatureKind]]:
    return {"topics": Topics}
