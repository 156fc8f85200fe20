"""From scores to probabilities, in the kernel and in the graph."""

import numpy as np

from textop.graph import Var, concat, op


def sigmoid(scores: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(scores / 2)) / 2


def softmax(scores: np.ndarray) -> np.ndarray:
    """Along the last axis. A single score is the log odds of the second of two classes."""
    if scores.shape[-1] == 1:
        second = sigmoid(scores)
        return np.concatenate([1 - second, second], axis=-1)
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def softmax_var(scores: Var, width: int) -> Var:
    return op.Softmax(concat([scores * 0, scores], axis=1) if width == 1 else scores, axis=1)


def log_loss(probabilities: np.ndarray, classes: np.ndarray) -> float:
    """The mean surprise at the true classes, which is capped for one given no chance."""
    given = probabilities[np.arange(len(classes)), classes]
    return float(-np.log(np.maximum(given, 1e-7)).mean())


def label_loss(chances: np.ndarray, labels: np.ndarray) -> float:
    """`log_loss` of whether each row has each label."""
    return float(-np.log(np.maximum(np.where(labels, chances, 1 - chances), 1e-7)).mean())
