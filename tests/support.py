"""What many tests share."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import textop

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public tables are not here")


def text_schema(text):
    return [{"fieldName": "notes", "opType": "TEXT", "text": text}]


def fit_text(rows, **text):
    """A Featurizer of one field, "notes", with this text block."""
    return textop.Featurizer(text_schema(text)).fit({"notes": rows})


def terms_of(featurizer):
    return [name.split("__", 2)[2] for name in featurizer.get_feature_names_out()]


def dense(matrix):
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def plain_runtime(model):
    """A function from texts to features that uses nothing but ONNX Runtime."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.content, options)
    name = session.get_inputs()[0].name
    return lambda rows: session.run(None, {name: np.array([r or "" for r in rows], object)})[0]
