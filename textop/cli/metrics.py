"""How `train` and `evaluate` show a set of metrics."""

from typing import Any

from textop.cli.terminal import as_text, show, show_table

NAMES = {"rocAuc": "ROC AUC", "logLoss": "log loss", "r2": "R²", "pearson": "Pearson"}
NAMES |= {"rmse": "RMSE", "mae": "MAE", "f1": "F1", "macroF1": "macro F1", "microF1": "micro F1"}
NAMES |= {"averagePrecision": "average precision", "top3Accuracy": "top-3 accuracy"}
NAMES |= {"exactMatch": "rows with exactly their labels"}
_MOST_CLASSES = 10  # in a confusion matrix; more are listed


def show_metrics(summary: dict[str, Any]) -> None:
    """The metrics beside the baseline's, and for classes where the mistakes fall."""
    by_class = summary.get("byClass", [])
    labels, has_labels = dict(NAMES), "macroF1" in summary["metrics"]
    if by_class:
        of = f"of {_name(by_class[1])}" if len(by_class) == 2 else "(mean of classes)"
        of = "(mean of labels)" if has_labels else of
        labels |= {key: f"{labels.get(key, key)} {of}" for key in ("precision", "recall", "f1")}
    rows = [
        (labels.get(key, key), figure(value, key), figure(summary["baseline"][key], key))
        for key, value in summary["metrics"].items()
    ]
    ends = " to ".join(map(figure, summary.get("interval") or []))
    lines = [(*row, "" if at else ends) for at, row in enumerate(rows)]
    show_table(["metric", "model", "constant baseline", "95% interval"], lines)
    if has_labels:
        commonest = sorted(by_class, key=lambda entry: -entry["rows"])[:_MOST_CLASSES]
        listed = [
            (_name(e), e["rows"], figure(e.get("precision")), figure(e.get("recall")))
            for e in commonest
        ]
        title = "Labels" + f", the commonest of {len(by_class):,} (--json has all)" * (
            len(by_class) > _MOST_CLASSES
        )
        show_table(["label", "rows", "precision", "recall"], listed, title=title)
    elif not summary.get("confusionMatrix"):
        return
    elif len(by_class) > _MOST_CLASSES:
        _show_weakest(by_class, summary["confusionMatrix"])
    else:
        names = [_name(entry) for entry in by_class]
        matrix = [[name, *row] for name, row in zip(names, summary["confusionMatrix"], strict=True)]
        show_table(["actual \\ predicted", *names], matrix, title="Confusion matrix")


def show_decision(summary: dict[str, Any], decision: dict[str, Any] | None) -> None:
    """The cuts to choose from, and how the file's own decision did on these rows."""
    if (cuts := summary.get("cuts")) and summary.get("byClass"):
        rows = [
            (
                cut["option"],
                f"{cut['threshold']:.3g}",
                *map(_share, (cut[key] for key in ("precision", "recall", "flagged"))),
            )
            for cut in cuts
        ]
        title = f"Cuts on the probability of {_name(summary['byClass'][-1])}"
        show_table(["option", "threshold", "precision", "recall", "rows flagged"], rows, title)
    if "sureShare" in summary:
        sure, right = _share(summary["sureShare"]), _share(summary.get("sureAccuracy"))
        show(f"{sure} of these rows are marked sure, and {right} of those are right.\n")
    elif "coverage" in summary:
        held, width = _share(summary["coverage"]), as_text(summary.get("medianWidth"))
        show(f"The ranges hold {held} of these rows. Their median width is {width}.\n")
    elif decision and "threshold" in decision:
        cut = as_text(decision["threshold"])
        show(f"The file flags a row from a probability of {cut}. The metrics follow that cut.\n")


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def show_verdict(summary: dict[str, Any]) -> None:
    if not summary["beatsBaseline"]:
        show("This model doesn't clearly beat the baseline of one constant answer. Don't use it.\n")


def figure(value: float | None, metric: str = "") -> str:
    """Three decimals; or four digits for an error in the goal's units, which may be of any size."""
    if value is None:
        return "-"
    return as_text(value) if metric in ("rmse", "mae") else f"{value:z.3f}"


def _show_weakest(by_class: list[dict[str, Any]], confusion: list[list[int]]) -> None:
    rows = []
    for at, (entry, predicted) in enumerate(zip(by_class, confusion, strict=True)):
        if wrong := entry["rows"] - predicted[at]:
            other = max((k for k in range(len(predicted)) if k != at), key=predicted.__getitem__)
            taken_for = f"{_name(by_class[other])} ({predicted[other]:,})"
            rows.append((_name(entry), entry["rows"], wrong, taken_for))
    if rows:
        title = f"Most mistakes, of {len(by_class):,} classes (--json has all)"
        worst = sorted(rows, key=lambda row: -row[2])[:_MOST_CLASSES]
        show_table(["class", "rows", "wrong", "most often taken for"], worst, title=title)


def _name(entry: dict[str, Any]) -> str:
    return str(entry["class"]).lower() if isinstance(entry["class"], bool) else entry["class"]
