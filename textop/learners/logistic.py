"""Logistic regression by conjugate gradients on the rows' coefficients.

The weights are a combination of the rows, so a step costs one product with the kernel, and its line
search none. Folds are further columns in the same product.
"""

import numpy as np

from textop.learners.design import Design
from textop.learners.examples import Examples
from textop.learners.interface import note_step_limit
from textop.learners.probabilities import label_loss, log_loss, sigmoid, softmax
from textop.learners.projection import Projection

STRENGTHS = 3.0 ** np.arange(4, -8, -1)
_MOST_STEPS = 200
_TOLERANCE = 1e-3  # the last step's gain, as a share of the objective


def tune_logistic(design: Design, examples: Examples) -> float:
    """The strength with the least held-out log loss. Each fit starts from the one before."""
    splits, labels = examples.tuning_splits(), examples.labels
    splits = splits if labels is None else splits[:, :1]  # labels take the place of folds
    rows, folds = np.nonzero(splits)
    descent, losses = _Descent(design, examples, ~splits), []
    # Many classes leave few rows to each, which a strong penalty would silence.
    strengths = STRENGTHS[STRENGTHS * (examples.class_count if labels is None else 4) ** 1.5 < 300]
    for strength in strengths:
        descent.minimise(strength)
        if labels is None:
            losses.append(log_loss(softmax(descent.scores[rows, folds]), examples.goal[rows]))
        else:
            losses.append(label_loss(sigmoid(descent.scores[rows, :, 0]), labels[rows]))
        if len(losses) > 1 and losses[-1] > losses[-2]:
            break
    return float(strengths[np.argmin(losses)])


def fit_logistic(design: Design, examples: Examples, strength: float) -> Projection:
    descent = _Descent(design, examples, np.ones((len(examples), 1), bool))
    # From a cold start, a weak penalty lets the first steps overshoot, and the fit ends too sure.
    stronger = STRENGTHS[(strength < STRENGTHS) & (STRENGTHS < 0.5)][::2]
    for each in [*stronger, strength]:
        descent.minimise(each)
    amounts, scores = (a.reshape(len(examples), -1) for a in (descent.amounts, descent.scores))
    weights = design.combine_rows(amounts - amounts.mean(axis=0))
    return design.projection(weights, (scores - design.times(weights)).mean(axis=0))


class _Descent:
    """Several fits at once. Arrays are rows × fits × scores, with one score for two classes."""

    def __init__(self, design: Design, examples: Examples, is_used: np.ndarray) -> None:
        self.design, self.used = design, is_used.astype(np.float32)[..., None]
        targets = examples.targets[:, None]
        if examples.labels is not None:
            targets = np.stack([1 - examples.targets, examples.targets], axis=2)
        priors = np.log((targets * self.used).sum(axis=0) + 0.5)
        if targets.shape[2] == 2:
            targets, priors = targets[..., 1:], priors[:, 1:] - priors[:, :1]
        self.targets, self.priors = targets, priors
        self.scores = priors + np.zeros_like(self.used)
        self.amounts = np.zeros_like(self.scores)

    def minimise(self, strength: float) -> None:
        strength = float(strength)  # NumPy's own double would make every array a double
        direction = image = previous = np.zeros_like(self.scores)
        previous_length = np.inf
        chances = self._chances(self.scores)
        gained = 0
        for _ in range(_MOST_STEPS):
            gradient = (chances - self.targets) * self.used + strength * self.amounts
            gradient_image = self._kernel(gradient)
            length = _dot(gradient, gradient_image)
            carried = ((length - _dot(previous, gradient_image)) / previous_length).clip(0)
            direction, image = carried * direction - gradient, carried * image - gradient_image
            previous, previous_length = gradient, np.maximum(length, 1e-20)
            slope = _dot(gradient, image)
            size, chances = self._line_search(direction, image, chances, strength)
            self.amounts += size * direction
            self.scores += size * image
            gain = -size * slope / 2
            gained += gain
            if np.all(gain <= _TOLERANCE * gained):
                return
        note_step_limit("logistic regression")

    def _line_search(
        self, direction: np.ndarray, image: np.ndarray, chances: np.ndarray, strength: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Newton's method on the step's size, kept inside the interval known to hold the best."""
        moved = image * self.used
        bend = strength * _dot(direction, image).clip(0) + 1e-20
        fixed = strength * _dot(self.amounts, image) - _dot(self.targets, moved)
        size = low = np.zeros_like(bend)
        high = np.full_like(bend, np.inf)
        for turn in range(12):
            weighted = chances * moved
            means = weighted.sum(axis=2, keepdims=True)
            slope = means.sum(axis=0, keepdims=True) + fixed + size * bend
            if not turn:
                small = abs(slope) * 0.1
            elif np.all(abs(slope) <= small):
                break
            low, high = np.where(slope < 0, size, low), np.where(slope > 0, size, high)
            newton = size - slope / ((_dot(weighted, moved) - _dot(means, means)).clip(0) + bend)
            size = np.where((low <= newton) & (newton <= high), newton, (low + high) / 2)
            chances = self._chances(self.scores + size * image)
        return size, chances

    def _kernel(self, amounts: np.ndarray) -> np.ndarray:
        """That of the centred features and a constant one, which is the intercept."""
        flat = amounts.reshape(len(amounts), -1)
        means = flat.mean(axis=0)
        image = self.design.kernel(flat - means)
        image += means * (len(flat) * 0.1) - image.mean(axis=0)
        return image.reshape(amounts.shape)

    def _chances(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores)[..., -scores.shape[2] :]


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """One product for each fit."""
    return (
        np.einsum("rfs,rfs->rf", left, right)
        .sum(axis=0, dtype=np.float64)
        .astype(np.float32)[None, :, None]
    )
