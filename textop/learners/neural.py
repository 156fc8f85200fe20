"""A network with one hidden layer, trained on sparse rows.

A step touches only the weights of the columns that its rows hold, so its cost doesn't grow with
the vocabulary, as that of scikit-learn's network does.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from textop.features import Block, MatrixVar
from textop.graph import Var
from textop.learners.design import Design
from textop.learners.examples import Examples
from textop.learners.interface import Learner, Predictor
from textop.learners.probabilities import sigmoid, softmax, softmax_var
from textop.learners.projection import Projection
from textop.learners.relevance import column_weights, is_wide

_UNITS = 96
_POWER = 0.25
_EPOCHS = (2, 5, 10, 20, 40)
_BATCH_ROWS, _LEAST_BATCHES = 128, 40
_TERM_RATE, _RATE, _OUTPUT_RATE = 0.02, 0.1, 0.03
_TERM_DROPOUT, _UNIT_DROPOUT = 0.5, 0.3


@dataclass(frozen=True)
class Layers(Predictor):
    hidden: Projection
    weights: np.ndarray
    offset: np.ndarray
    are_classes: bool
    """Otherwise it gives a number, or each label's log odds."""

    def predict(self, blocks: Sequence[Block]) -> np.ndarray:
        scores = self.hidden.apply(blocks).clip(0) @ self.weights + self.offset
        return softmax(scores) if self.are_classes else scores

    def export(self, blocks: Sequence[MatrixVar]) -> Var:
        scores = self.hidden.export(blocks).maximum(0) @ self.weights + self.offset
        return softmax_var(scores, len(self.offset)) if self.are_classes else scores


@dataclass(frozen=True)
class Network(Learner):
    epochs: int

    def fit(self, examples: Examples) -> Predictor:
        return _Training(examples).until(self.epochs)


def networks(examples: Examples) -> Iterator[tuple[Learner, Predictor]]:
    """A path along one training run."""
    training = _Training(examples)
    return ((Network(epochs), training.until(epochs)) for epochs in _EPOCHS)


class _Training:
    """AdaGrad with dropout. The first layer keeps one step size for each column."""

    def __init__(self, examples: Examples) -> None:
        self.design = Design(examples.blocks, weighting=column_weights(examples, _UNITS, _POWER))
        self.targets, self.epochs = examples.targets, 0
        self.are_labels = examples.labels is not None
        self.are_classes = bool(examples.class_count) and not self.are_labels
        self.random = np.random.default_rng(examples.seed)
        # Terms are many and each is weak. Any other column must be able to turn a unit on alone.
        is_term = self.design.spread(is_wide)
        shares = np.bincount(self.design.matrix.indices, minlength=len(is_term)) / len(examples)
        # Dropout shrinks a weight, which a term that many rows have doesn't need.
        self.keeps = (1 - is_term * (_TERM_DROPOUT - shares).clip(0)).astype(np.float32)
        self.rates = np.where(is_term, _TERM_RATE, _RATE).astype(np.float32)
        self.first = self._noise(len(is_term), _UNITS)
        self.first *= np.where(is_term, 0.02, 0.2).astype(np.float32).reshape(-1, 1)
        self.second = self._noise(_UNITS, self.targets.shape[1]) * _UNITS**-0.5
        self.first_offset = np.zeros(_UNITS, np.float32)
        offset = np.log(examples.shares) if examples.class_count else [0]
        if self.are_labels:
            offset = logit((self.targets.sum(axis=0) + 0.5) / (len(examples) + 1))
        self.second_offset = np.array(offset, np.float32)
        self.first_squares = np.full(len(is_term), 1e-8, np.float32)
        self.others = [self.first_offset, self.second, self.second_offset]
        self.squares = [np.full_like(weights, 1e-8) for weights in self.others]

    def until(self, epochs: int) -> Layers:
        size = int(np.clip(len(self.targets) // _LEAST_BATCHES, 4, _BATCH_ROWS))
        for _ in range(self.epochs, epochs):
            order = self.random.permutation(len(self.targets))
            rows, targets = self.design.matrix[order], self.targets[order]
            keeps = self.keeps.take(rows.indices)
            rows.data *= (self.random.random(rows.nnz, np.float32) < keeps) / keeps
            rows.eliminate_zeros()
            for start in range(0, len(order), size):
                self._step(rows[start : start + size], targets[start : start + size])
        self.epochs = epochs
        hidden = self.design.projection(self.first, self.first_offset)
        return Layers(hidden, self.second.copy(), self.second_offset.copy(), self.are_classes)

    def _step(self, rows: csr_array, targets: np.ndarray) -> None:
        columns, places = np.unique(rows.indices, return_inverse=True)
        rows = csr_array(
            (rows.data, places.astype(np.int32), rows.indptr), (len(targets), len(columns))
        )
        first = self.first.take(columns, axis=0)
        hidden = rows @ first + self.first_offset
        is_on = (hidden > 0) & (self.random.random(hidden.shape, np.float32) > _UNIT_DROPOUT)
        gates = is_on / np.float32(1 - _UNIT_DROPOUT)
        hidden *= gates
        scores = hidden @ self.second + self.second_offset
        scores = sigmoid(scores) if self.are_labels else scores
        residuals = (softmax(scores) if self.are_classes else scores) - targets
        hidden_gradient = (residuals @ self.second.T) * gates
        gradient = rows.T @ hidden_gradient
        self.first_squares[columns] += np.einsum("cu,cu->c", gradient, gradient) / _UNITS
        gradient *= (self.rates[columns] / np.sqrt(self.first_squares[columns])).reshape(-1, 1)
        self.first[columns] = np.subtract(first, gradient, out=first)
        gradients = [hidden_gradient.sum(axis=0), hidden.T @ residuals, residuals.sum(axis=0)]
        for weights, squares, gradient in zip(self.others, self.squares, gradients, strict=True):
            squares += gradient * gradient
            weights -= _OUTPUT_RATE * gradient / np.sqrt(squares)

    def _noise(self, *shape: int) -> np.ndarray:
        return self.random.standard_normal(shape, np.float32)
