"""Which cut on a probability gives a wanted rate."""

import math
from typing import Any

import numpy as np

from textop.datasets.goals import Goal
from textop.errors import DataError
from textop.training.decisions.rates import Curve

_SHOWN = {"precision": (0.9, 0.8, 0.5, 0.25), "recall": (0.5, 0.8, 0.9)}
_PRIOR_HITS = 30  # rows with a label, below which theory counts for more than they do


def cut_for(option: str, wanted: float, curve: Curve, rows: int) -> float:
    """`option` is recall, or else a rate among the flagged rows: precision or accuracy."""
    at = curve.for_recall(wanted) if option == "recall" else curve.for_precision(wanted)
    if at is not None:
        return float(curve.cuts[at])
    best = (curve.safe_recall if option == "recall" else curve.safe_precision).max()
    advice = f"The best that they support is --{option} {math.floor(best * 100) / 100:g}."
    raise DataError(
        f"--{option} {wanted:g} is more than the {rows:,} held-out rows can promise. "
        + (advice if best >= 0.01 else "They are too few to promise any rate. Add rows.")
    )


def cut_table(goal: Goal, predicted: np.ndarray, groups: np.ndarray) -> list[dict[str, Any]]:
    """JSON, from the strictest: `option`, `threshold`, `precision`, `recall` and `flagged`."""
    curve = Curve.of(goal.values == 1, predicted[:, 1], goal.counts, groups)
    places = {f"--precision {p}": curve.for_precision(p) for p in _SHOWN["precision"]}
    places |= {f"--recall {r}": curve.for_recall(r) for r in _SHOWN["recall"]}
    cuts = {o: float(curve.cuts[at]) for o, at in places.items() if at is not None}
    cuts = {o: cut for o, cut in cuts.items() if np.mean(predicted[:, 1] >= cut) < 0.9}
    # With too few rows for any promise, a plain threshold is still a choice.
    usual = [float(f"{cut:.2g}") for cut in np.quantile(predicted[:, 1], [0.95, 0.8])]
    plain = [0.5, *(cut for cut in usual if 0 < cut < 1 and len(cuts) < 2)]
    cuts |= {f"--threshold {cut:g}": cut for cut in plain}
    table = []
    for option, cut in sorted(cuts.items(), key=lambda pair: -pair[1]):
        flagged = goal.counts * (predicted[:, 1].astype(np.float32) >= cut)
        hits, actual = flagged @ goal.values, goal.counts @ goal.values
        table.append(
            {
                "option": option,
                "threshold": cut,
                "precision": float(hits / flagged.sum()) if flagged.any() else None,
                "recall": float(hits / actual) if actual else None,
                "flagged": float(flagged.sum() / goal.counts.sum()),
            }
        )
    return table


def label_cuts(goal: Goal, predicted: np.ndarray) -> np.ndarray:
    """For each label, the cut with the best F1.

    Were the chances exact, that cut would be half of that F1. A rare label leans on this.
    """
    grid = np.geomspace(0.02, 0.7, 60)
    blur = np.exp(-np.square(np.subtract.outer(np.log(grid), np.log(grid)) / 0.25) / 2)
    cuts = []
    for has, chances in zip(goal.targets.T, predicted.T, strict=True):
        flagged = chances >= grid[:, None]
        hits, totals = flagged @ (goal.counts * has), flagged @ goal.counts + goal.counts @ has
        f1 = blur @ (2 * hits / np.maximum(totals, 1e-9)) / blur.sum(axis=1)
        is_best, trust = f1 >= 0.995 * f1.max(), has.sum() / (has.sum() + _PRIOR_HITS)
        best = np.exp(np.log(grid[is_best]).mean())
        cuts.append(best**trust * max(f1.max() / 2, 0.1) ** (1 - trust))
    return np.array(cuts, np.float32)
