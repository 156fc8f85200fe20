"""The learners that scikit-learn fits and skl2onnx converts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from textop.features import Block, MatrixVar
from textop.graph import OPSETS, Var, inline
from textop.learners.digest import Digest
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor


@dataclass(frozen=True)
class Converted(Predictor):
    digest: Digest
    estimator: Any

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        columns = self.digest.apply(blocks)
        if hasattr(self.estimator, "classes_"):
            return self.estimator.predict_proba(columns)
        return self.estimator.predict(columns).reshape(-1, 1)

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        from skl2onnx import to_onnx

        row = np.zeros((1, self.estimator.n_features_in_), np.float32)
        options = {"zipmap": False} if hasattr(self.estimator, "classes_") else None
        opsets = {domain: OPSETS[domain] for domain in ("", "ai.onnx.ml")}
        model = to_onnx(self.estimator, row, options=options, target_opset=opsets)
        return inline(model, self.digest.export(blocks))[-1].astype(np.float64)


class Boosting(Learner):
    """Gradient-boosted trees."""

    def fit(self, examples: Examples) -> Predictor:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        kind = (
            HistGradientBoostingClassifier
            if examples.class_count
            else HistGradientBoostingRegressor
        )
        rounds = max(10, 100 // max(examples.class_count // 3, 1))
        estimator = kind(
            max_iter=rounds,
            max_leaf_nodes=12,
            l2_regularization=5,
            early_stopping=False,
            random_state=examples.seed,
        )
        digest = Digest.fit(examples, 200)
        return Converted(digest, estimator.fit(digest.apply(examples.blocks), examples.goal))
