import pytest

from textop.testing import check_feature_kind

FEATURES = [
    *({"kind": kind} for kind in ["counts", "presence", "frequency", "tfidf", "chars", "stats"]),
    {"kind": "tfidf", "normalize": True},
    {"kind": "tfidf", "sublinear": True, "smooth": True, "normalize": True},
    {"kind": "chars", "minSize": 1, "maxSize": 3, "maxVocabSize": 20},
]
BLOCKS = [{}, {"stem": "english", "stripAccents": True, "tokenizer": {"pattern": r"[\pL\d-]+"}}]


@pytest.mark.parametrize("text", BLOCKS, ids=["words", "pattern"])
@pytest.mark.parametrize("feature", FEATURES, ids=str)
def test_built_in_kinds_conform(feature, text):
    check_feature_kind(feature, text=text)
