"""textop inside scikit-learn, and scikit-learn pipelines that hold it as ONNX."""

from textop.estimators.featurizers import Featurizer, TextFeaturizer

__all__ = ["Featurizer", "TextFeaturizer"]
