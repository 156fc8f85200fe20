"""Each plot as an SVG image to embed, in which a browser runs nothing and loads nothing."""

import base64
import io
import re
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Concatenate, ParamSpec

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sklearn.manifold import TSNE

from textop.analytics.study import shorten
from textop.common.outputs import printable

PALETTE = [
    *("#2a6fbb", "#d9622b", "#2e9470", "#b0479b", "#b8890b"),
    *("#6a5acd", "#c43d4f", "#1b93a8", "#7d8a2e", "#8a6248"),
]
_BLUE, _GREY = PALETTE[0], "#9aa3b0"
_STYLE = {
    "svg.fonttype": "none",  # the browser's fonts cover more scripts
    "svg.hashsalt": "textop",  # the same plot gives the same bytes
    "text.parse_math": False,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    **dict.fromkeys(["axes.labelcolor", "xtick.color", "ytick.color"], "#566070"),
}
_MAP_ROWS, _POINTS = 800, 1500

Given = ParamSpec("Given")


def _image(draw: Callable[Concatenate[Axes, Given], None]) -> Callable[Given, str]:
    @wraps(draw)
    def plot(*given: Given.args, **named: Given.kwargs) -> str:
        with style.context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure, svg = Figure((5.4, 3.5)), io.BytesIO()
            draw(figure.subplots(), *given, **named)
            figure.savefig(svg, format="svg", metadata={"Date": None}, bbox_inches="tight")
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"

    return plot


@_image
def cluster_map(
    axes: Axes, points: np.ndarray, labels: np.ndarray, names: Sequence[str], seed: int
) -> None:
    """t-SNE of some rows, with a few of even the smallest cluster."""
    order = np.random.default_rng(seed).permutation(len(points))
    firsts = [order[labels[order] == label][:3] for label in np.unique(labels)]
    rows = np.union1d(order[:_MAP_ROWS], np.concatenate(firsts))
    # The jitter parts equal rows, and gives a single axis a second one.
    points, labels = np.pad(points[rows], [(0, 0), (0, 1)]), labels[rows]
    points += np.random.default_rng(seed).normal(0, 0.02, points.shape)
    embedding = TSNE(perplexity=min(40, len(rows) / 3), max_iter=400, angle=0.7, random_state=seed)
    places = embedding.fit_transform(points)
    axes.figure.set(size_inches=(5, 5.4))
    for label in np.unique(labels):
        own, colour = places[labels == label], PALETTE[(label - 1) % len(PALETTE)]
        axes.plot(*own.T, "o", color=colour, markersize=4, alpha=0.5, markeredgewidth=0)
        x, y = own[np.square(own - np.median(own, axis=0)).sum(axis=1).argmin()]
        box = {"boxstyle": "round,pad=0.25", "facecolor": colour, "linewidth": 0, "alpha": 0.9}
        name = _label(f"{label} {names[label - 1]}")
        axes.text(x, y, name, color="white", weight="bold", ha="center", va="center", bbox=box)
    axes.set_axis_off()


@_image
def gains(axes: Axes, is_true: np.ndarray, chances: np.ndarray) -> None:
    checked = np.linspace(0, 1, 201)
    axes.plot(checked, found_by_checking(is_true, chances, checked), color=_BLUE, linewidth=2)
    _shares(axes, "rows checked, likeliest first", "share found", "at random")


def found_by_checking(is_true: np.ndarray, chances: np.ndarray, checked: np.ndarray) -> np.ndarray:
    """The share of true rows among the likeliest shares of all. Tied rows count evenly."""
    ties = np.unique(-chances, return_inverse=True)[1]
    rows, hits = (np.append(0, np.bincount(ties, w).cumsum()) for w in (None, is_true))
    return np.asarray(np.interp(checked, rows / rows[-1], hits / max(hits[-1], 1)))


@_image
def calibration(axes: Axes, happened: np.ndarray, chances: np.ndarray, outcome: str) -> None:
    """Bins hold equal shares of the expected events, so a rare one's few high chances show."""
    order = np.sort(chances)
    count = int(np.clip(happened.sum() // 12, 3, 10))
    edges = order[
        np.searchsorted(order.cumsum(), np.arange(1, count) / count * order.sum()).clip(
            max=len(order) - 1
        )
    ]
    points = (
        _means(chances, happened, edges) if happened.mean() < 0.2 else _by_tenth(chances, happened)
    )
    axes.plot(*points, "o-", color=_BLUE, linewidth=2, clip_on=False)
    _shares(axes, "predicted chance", outcome, "ideal", min(1.25 * np.max(points), 1) or 1)


@_image
def trade_off(axes: Axes, reach: np.ndarray, rate: np.ndarray, across: str, up: str) -> None:
    shown = np.unique(np.searchsorted(reach, np.linspace(0.02, 1, 200)).clip(max=len(reach) - 1))
    axes.plot(reach[shown], rate[shown], color=_BLUE, linewidth=2, clip_on=False)
    axes.axhline(rate[-1], linestyle="--", color=_GREY, linewidth=1, label="all rows")
    axes.set(
        xlim=(0, 1),
        ylim=(max(2 * rate[-1] - 1.02, 0), min(1.3 * rate[shown].max() + 0.01, 1.005)),
        xlabel=across,
        ylabel=up,
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, loc="lower left")


@_image
def ranges(
    axes: Axes, actual: np.ndarray, predicted: np.ndarray, low: np.ndarray, high: np.ndarray
) -> None:
    """Some rows in the order of their predictions, each with its range."""
    rows = np.argsort(predicted, kind="stable")[np.linspace(0, len(actual) - 1, 60).astype(int)]
    axes.vlines(
        range(len(rows)), low[rows], high[rows], color=_BLUE, alpha=0.35, linewidth=4, label="range"
    )
    axes.plot(
        actual[rows].clip(max=2 * high[rows].max() - low[rows].min()),
        "o",
        color=PALETTE[1],
        ms=3,
        label="actual",
    )
    axes.set(xticks=[], xlabel="rows, from the lowest prediction to the highest")
    axes.legend(frameon=False, loc="upper left")


@_image
def predicted_and_actual(axes: Axes, actual: np.ndarray, predicted: np.ndarray) -> None:
    shown = np.random.default_rng(0).permutation(len(actual))[:_POINTS]
    axes.plot(predicted[shown], actual[shown], "o", color=_BLUE, ms=3, alpha=0.25, mew=0)
    ends = [predicted.min(), predicted.max()]
    axes.plot(ends, ends, "--", color=_GREY, label="ideal")
    axes.plot(*_by_tenth(predicted, actual), "o-", color=PALETTE[1], ms=4, label="mean of a tenth")
    axes.set(xlabel="predicted", ylabel="actual")
    axes.legend(frameon=False, loc="upper left")


@_image
def errors(axes: Axes, actual: np.ndarray, predicted: np.ndarray) -> None:
    gaps = predicted - actual
    reach = np.quantile(abs(gaps), 0.99) or 1
    axes.hist(np.clip(gaps, -reach, reach), 41, range=(-reach, reach), color=_BLUE, rwidth=0.9)
    axes.set(xlabel="predicted minus actual", ylabel="rows")


@_image
def confusion(axes: Axes, counts: np.ndarray, classes: Sequence[str]) -> None:
    """The ten commonest classes, as shares of each actual class."""
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:10])
    shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))[np.ix_(shown, shown)]
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white")
    for row, column in zip(*np.nonzero(shares >= 0.02), strict=True):
        share = shares[row, column]
        font = {"size": 7, "color": "white" if share > 0.55 else "black"}
        axes.text(column + 0.5, row + 0.5, f"{share:.0%}", font, ha="center", va="center")
    ticks, names = np.arange(len(shown)) + 0.5, [_label(classes[at]) for at in shown]
    axes.set_xticks(ticks, names, rotation=35, ha="right", size=7)
    axes.set_yticks(ticks, names, size=7)
    axes.set(xlabel="predicted", ylabel="actual")
    axes.invert_yaxis()


def _label(text: str) -> str:
    return shorten(re.sub("[\ufffe\uffff]", "", printable(text)), 18)  # XML forbids those two


def _by_tenth(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means of both in each tenth of the keys. Equal keys stay together."""
    return _means(keys, values, np.quantile(keys, np.arange(1, 10) / 10))


def _means(
    keys: np.ndarray, values: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    bins = np.unique(np.searchsorted(edges, keys), return_inverse=True)[1]
    sizes = np.bincount(bins)
    return np.bincount(bins, keys) / sizes, np.bincount(bins, values) / sizes


def _shares(axes: Axes, across: str, up: str, diagonal: str, most: float = 1) -> None:
    axes.plot([0, 1], [0, 1], "--", color=_GREY, linewidth=1, label=diagonal, zorder=1)
    axes.set(xlim=(0, most), ylim=(0, 1.01 * most), xlabel=across, ylabel=up)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, loc="lower right")
