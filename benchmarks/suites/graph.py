"""Scoring with plain ONNX Runtime on one thread, against skl2onnx's export of the same model."""

from collections.abc import Iterator

import numpy as np
import onnxruntime
from skl2onnx import to_onnx
from skl2onnx.common.data_types import StringTensorType
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import textop
from benchmarks.harness import Row, Tables, best_time, race

_TERMS = 40_000
_KINDS = {
    "TF-IDF": ({"kind": "tfidf", "sublinear": True, "normalize": True}, TfidfVectorizer),
    "counts": ({"kind": "counts"}, CountVectorizer),
}


def run(tables: Tables) -> Iterator[Row]:
    texts, goal = tables.texts("clothing", "Review Text"), tables.read("clothing")["Rating"]
    reviews = tables.texts("clothing", "Review Text", "test")[:2048]
    new_rows = {
        "reviews": reviews,
        "titles": tables.texts("clothing", "Title", "test")[:2048],
        "upper-case reviews": [text.upper() for text in reviews],
    }
    for name, (feature, vectorizer) in _KINDS.items():
        peer = make_pipeline(vectorizer(ngram_range=(1, 2), max_features=_TERMS), Ridge())
        peer_file = export(peer.fit(texts, goal), peer[0])
        # As many bigrams as make the same number of terms.
        words = textop.TextFeaturizer(max_ngram_size=1, max_vocab_size=None, stop_words=None)
        size = _TERMS - len(words.fit(texts).get_feature_names_out())
        text = {"stopWords": "none", "maxVocabSize": size, "features": [feature]}
        schema = [
            {"fieldName": "text", "opType": "TEXT", "text": text},
            {"fieldName": "goal", "opType": "CONTINUOUS"},
        ]
        model = textop.train({"text": texts, "goal": goal}, "goal", schema, learner="linear")
        for kind, rows in new_rows.items():
            for size in (256, 1):
                time, peer_time = (time_a_row(f, rows, size) for f in (model.content, peer_file))
                yield race(
                    f"{name} + linear, {kind}, {size} at a time", time, "skl2onnx", peer_time
                )


def export(pipeline: object, vectorizer: object) -> bytes:
    """skl2onnx's export, with the locale that lets it load on any machine."""
    declared = [("text", StringTensorType([None]))]
    options = {id(vectorizer): {"locale": "C"}}
    return to_onnx(pipeline, initial_types=declared, options=options).SerializeToString()


def plain_session(content: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(content, options)


def time_a_row(content: bytes, rows: list[str], batch_size: int) -> float:
    session, column = plain_session(content), np.array(rows, object)
    feeds = [{"text": column[at : at + batch_size]} for at in range(0, len(rows), batch_size)]
    return best_time(lambda: [session.run(None, feed) for feed in feeds], budget=1.5) / len(rows)
