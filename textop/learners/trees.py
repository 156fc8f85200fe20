"""Trees on one dense block. scikit-learn fits them and skl2onnx converts them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from skl2onnx import to_onnx
from sklearn import ensemble
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import threadpool_limits

from textop.common.threads import thread_count
from textop.features import Block, MatrixVar
from textop.graph import OPSETS, Var, concat, inline
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor

_FOREST_TREES = 60
_MOST_LEAVES, _MOST_LEAF_VALUES = 800, 4000  # of one tree, which bound the file's size
_MOST_BOOSTED_TREES = 3000
_ROWS_PER_THREAD = 100_000  # with fewer, boosting's threads mostly wait for each other


@dataclass(frozen=True)
class Converted(Predictor):
    estimator: Any
    class_count: int

    @property
    def _placing(self) -> np.ndarray:
        """From the classes that the rows had to all of them."""
        return np.eye(self.class_count)[self.estimator.classes_]

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        with _few_threads(len(blocks[0].values)):
            if self.class_count:
                return self.estimator.predict_proba(blocks[0].values) @ self._placing
            return self.estimator.predict(blocks[0].values).reshape(-1, 1)

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        model = to_onnx(
            self.estimator,
            np.zeros((1, self.estimator.n_features_in_), np.float32),
            options={"zipmap": False} if self.class_count else None,
            target_opset={domain: OPSETS[domain] for domain in ("", "ai.onnx.ml")},
        )
        assert isinstance(blocks[0], Var)
        predicted = inline(model, blocks[0])[-1].astype(np.float64)
        if not self.class_count:
            return predicted
        if len(self._placing) == 2:  # ONNX Runtime 1.26 and 1.27 give -p for the first of two
            second = predicted[:, 1:].maximum(0).minimum(1)
            predicted = concat([1 - second, second], axis=1)
        return predicted @ self._placing


@dataclass(frozen=True)
class OneTree(Learner):
    leaves: int

    def fit(self, examples: Examples) -> Predictor:
        kind = DecisionTreeClassifier if examples.class_count else DecisionTreeRegressor
        return _fitted(kind, examples, max_leaf_nodes=self.leaves, min_samples_leaf=2)


@dataclass(frozen=True)
class RandomTrees(Learner):
    leaf_rows: int
    extreme: bool = False
    """Cut at random values, which is several times faster, and smoother."""

    def fit(self, examples: Examples) -> Predictor:
        family = "ExtraTrees" if self.extreme else "RandomForest"
        kind = getattr(ensemble, family + ("Classifier" if examples.class_count else "Regressor"))
        leaves = min(_MOST_LEAVES, _MOST_LEAF_VALUES // max(examples.class_count, 1))
        return _fitted(
            kind,
            examples,
            n_estimators=_FOREST_TREES,
            max_features=min(1.0, max(0.3, 3 / examples.blocks[0].width)),
            max_leaf_nodes=max(leaves, 2),
            min_samples_leaf=min(self.leaf_rows, len(examples) // 15 + 1),
        )


@dataclass(frozen=True)
class BoostedTrees(Learner):
    rounds: int

    def fit(self, examples: Examples) -> Predictor:
        count = examples.class_count
        # Each round grows a tree for each class, so many classes take fewer and longer steps.
        rounds = min(self.rounds, max(_MOST_BOOSTED_TREES // max(count, 1), 5))
        fitted = _fitted(
            HistGradientBoostingClassifier if count else HistGradientBoostingRegressor,
            examples,
            max_iter=rounds,
            learning_rate=min(0.05 * self.rounds / rounds, 0.2),
            max_leaf_nodes=int(np.clip(np.sqrt(len(examples)) / 8, 4, 48)),
            min_samples_leaf=min(20, len(examples) // 15 + 1),
            max_features=min(1.0, max(0.3, 3 / examples.blocks[0].width)),
            l2_regularization=5,
            max_bins=127,
            early_stopping=False,
        )
        for trees in fitted.estimator._predictors:
            for tree in trees:
                _round_down(tree.nodes["num_threshold"])
        return fitted


def _round_down(thresholds: np.ndarray) -> None:
    """To the float32 that ONNX stores. One rounded up would misroute a row that equals it."""
    nearest = thresholds.astype(np.float32)
    thresholds[:] = np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)


def _fitted(kind: Any, examples: Examples, **settings: Any) -> Converted:
    estimator = kind(random_state=examples.seed % 2**32, **settings)
    with _few_threads(len(examples)):
        estimator.fit(examples.blocks[0].values, examples.goal)
    return Converted(estimator, examples.class_count)


def _few_threads(rows: int) -> threadpool_limits:
    return threadpool_limits(min(thread_count(), 1 + rows // _ROWS_PER_THREAD), "openmp")
