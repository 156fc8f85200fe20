"""Feature kinds made by a truncated SVD, after Foster, Liberman and Stine's "Featurizing Text"."""

from textop.plugin import FeatureKind, hookimpl
from textop_svd.eigenwords import Eigenwords
from textop_svd.lighthouse import Lighthouse
from textop_svd.lsa import Lsa


@hookimpl
def textop_feature_kinds() -> dict[str, type[FeatureKind]]:
    return {"lsa": Lsa, "eigenwords": Eigenwords, "lighthouse": Lighthouse}
