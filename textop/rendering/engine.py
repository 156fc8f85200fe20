"""The template engine. Whatever a template is given is written as text, never as markup."""

import math
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from textop.common.outputs import printable
from textop.schema.spelling import spell

METRICS = {
    "rocAuc": ("ROC AUC", "how well it ranks rows: 0.5 is chance, 1 is perfect"),
    "accuracy": ("Accuracy", "share of rows that it gets right"),
    "precision": ("Precision", "of the rows it names, the share that it should have"),
    "recall": ("Recall", "of the rows it should name, the share that it does"),
    "top3Accuracy": ("Top-3 accuracy", "share of rows whose class is among its best three"),
    "macroF1": ("Macro F1", "how well it finds each label, with rare ones counting as much"),
    "microF1": ("Micro F1", "the same over all labels together"),
    "averagePrecision": (
        "Average precision",
        "share of flagged rows that are right, over all cuts",
    ),
    "r2": ("R²", "share of the variation that it explains"),
    "rmse": ("RMSE", "typical error, with large ones weighing more"),
    "mae": ("MAE", "mean size of its errors"),
}


def render(package: str, template: str, /, **values: Any) -> str:
    return _environment(package).get_template(template).render(values)


def number(value: float | None, scale: float = 0.1) -> str:
    """With the decimals that give three digits to a number of the size of `scale`.

    >>> number(1234.5, 500), number(1000.1234, 0.5), number(-1e-9)
    ('1,234', '1,000.123', '0.000')
    """
    if value is None:
        return "–"
    decimals = max(0, 2 - math.floor(math.log10(abs(scale) or 1)))
    return f"{value:z,.{decimals}f}" if abs(value) < 1e15 and decimals < 10 else f"{value:z.3g}"


def metric(value: float | None, key: str) -> str:
    """An error is in the goal's units, which may be of any size."""
    return number(value, value) if value and key in ("rmse", "mae") else number(value)


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%.

    >>> percent(0.28), percent(0.004), percent(0.9999), percent(1)
    ('28%', '0.4%', '>99%', '100%')
    """
    if 0 < share < 0.0095:
        return f"{share:.1%}" if share >= 0.0005 else "<0.1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:z.0%}"


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {
        "number": number,
        "metric": metric,
        "percent": percent,
        "spell": spell,
        "whole": "{:,}".format,
    }
    environment.globals["METRICS"] = METRICS
    return environment
