"""Ridge regression for every strength and every fold, from one Lanczos run.

Adding a multiple of the identity to the kernel leaves its Krylov space as it is, so the passes over
the features that solve one strength solve them all. Folds are further columns in the same passes.
"""

from typing import NamedTuple

import numpy as np

from textop.learners.design import Design
from textop.learners.interface import note_step_limit
from textop.learners.projection import Projection

STRENGTHS = 2.0 ** np.arange(14, -10.5, -0.5)
_MOST_STEPS = 100


class RidgeFit(NamedTuple):
    projection: Projection
    held_out: np.ndarray
    """Each row's prediction by the fold that held it out."""


def fit_ridge(
    design: Design, goal: np.ndarray, splits: np.ndarray, tolerance: float = 0.02
) -> RidgeFit:
    """The fit on all rows, at the strength that best predicts the rows that `splits` hold out.

    `tolerance` is the residual of the dual equations, as a share of the goal.
    """
    is_used = np.vstack([~splits.T, np.ones(len(goal), bool)])
    run = _Lanczos(design, goal, is_used)
    for step in range(1, _MOST_STEPS + 1):
        run.step()
        if step % 5 == 0:
            mixes, residuals = run.solve()
            held_out = np.zeros((len(STRENGTHS), len(goal)), np.float32)
            for fold, rows in enumerate(splits.T):
                held_out[:, rows] = mixes[fold] @ run.images[fold, :step][:, rows] + run.means[fold]
            best = int(np.square(held_out - goal.astype(np.float32)).sum(axis=1).argmin())
            # A weaker penalty may only look worse because it has not converged.
            if residuals[:, min(best + 1, len(STRENGTHS) - 1)].max() < tolerance:
                break
    else:
        note_step_limit("ridge regression")
    weights = design.combine_rows((mixes[-1, best] @ run.basis[-1, :step]).reshape(-1, 1))
    offset = goal.mean() - design.times(weights).mean(dtype=np.float64)
    return RidgeFit(design.projection(weights, offset), held_out[best])


class _Lanczos:
    """For each fit, an orthonormal basis in which the kernel of its centred rows is tridiagonal."""

    def __init__(self, design: Design, goal: np.ndarray, is_used: np.ndarray) -> None:
        self.design, self.used, self.size = design, is_used.astype(np.float32), 0
        self.shares = self.used / np.maximum(self.used.sum(axis=1, keepdims=True), 1)
        self.means = self.shares @ goal.astype(np.float32)
        self.basis = np.zeros((len(is_used), _MOST_STEPS + 1, len(goal)), np.float32)
        self.images = np.zeros_like(self.basis)
        """The kernel times each basis vector, for held-out rows too."""
        self.tridiagonal = np.zeros((len(is_used), _MOST_STEPS + 1, _MOST_STEPS + 1))
        self.goal_length = self._extend((goal - self.means.reshape(-1, 1)) * self.used)

    def step(self) -> None:
        at = self.size
        image = self.design.kernel(np.ascontiguousarray(self.basis[:, at].T)).T
        self.images[:, at] = image - (image * self.shares).sum(axis=1, keepdims=True)
        following, basis = self.images[:, at] * self.used, self.basis[:, : at + 1]
        self.tridiagonal[:, at, at] = (following * basis[:, at]).sum(axis=1)
        for _ in range(2):  # float32 loses orthogonality unless it is restored twice
            following -= ((basis @ following[..., None]).mT @ basis)[:, 0]
            following -= (following * self.shares).sum(axis=1, keepdims=True) * self.used
        self.size += 1
        self.tridiagonal[:, at + 1, at] = self._extend(following)

    def solve(self) -> tuple[np.ndarray, np.ndarray]:
        """Fits × strengths × basis vectors that solve the dual equations, and their residuals."""
        size = self.size
        values, vectors = np.linalg.eigh(self.tridiagonal[:, :size, :size])
        shrunk = vectors[:, None, 0] / (values.clip(0)[:, None] + STRENGTHS.reshape(-1, 1))
        mixes = shrunk @ vectors.mT
        residuals = abs(mixes[..., -1]) * self.tridiagonal[:, size, size - 1, None]
        return (mixes * self.goal_length[:, None, None]).astype(np.float32), residuals

    def _extend(self, vectors: np.ndarray) -> np.ndarray:
        lengths = np.linalg.norm(vectors, axis=1)
        lengths[lengths < 1e-4] = 0  # the space is exhausted, and the rest is rounding
        self.basis[:, self.size] = vectors / np.where(lengths, lengths, np.inf).reshape(-1, 1)
        return lengths
