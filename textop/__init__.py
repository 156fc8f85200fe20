"""Free text as an ordinary column: train on a table, score from one ONNX file."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# ONNX Runtime sends usage data to its makers, unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Each name is imported on first use, so that scoring never pays for scikit-learn.
_MODULES = {
    "Featurizer": "estimators",
    "Model": "model",
    "TextFeaturizer": "estimators",
    "TextopError": "errors",
    "clusters": "analytics.clusters",
    "compare": "training",
    "detect": "detection",
    "evaluate": "training",
    "fit": "transforms",
    "hookimpl": "registry.hooks",
    "inspect": "explaining.inspection",
    "load": "model",
    "load_schema": "schema",
    "open_table": "tables",
    "prescribe": "analytics.prescriptions",
    "profiles": "analytics.profiles",
    "report": "reporting.page",
    "review": "analytics.review",
    "serve": "serving",
    "signals": "analytics.signals",
    "similar": "analytics.similar",
    "train": "training",
}

if TYPE_CHECKING:
    from textop.analytics.clusters import clusters as clusters
    from textop.analytics.prescriptions import prescribe as prescribe
    from textop.analytics.profiles import profiles as profiles
    from textop.analytics.review import review as review
    from textop.analytics.signals import signals as signals
    from textop.analytics.similar import similar as similar
    from textop.detection import detect as detect
    from textop.errors import TextopError as TextopError
    from textop.estimators import Featurizer as Featurizer
    from textop.estimators import TextFeaturizer as TextFeaturizer
    from textop.explaining.inspection import inspect as inspect
    from textop.model import Model as Model
    from textop.model import load as load
    from textop.registry.hooks import hookimpl as hookimpl
    from textop.reporting.page import report as report
    from textop.schema import load_schema as load_schema
    from textop.serving import serve as serve
    from textop.tables import open_table as open_table
    from textop.training import compare as compare
    from textop.training import evaluate as evaluate
    from textop.training import train as train
    from textop.transforms import fit as fit

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("textop")
    if name not in _MODULES:
        raise AttributeError(f"module 'textop' has no attribute {name!r}")
    return getattr(import_module(f"textop.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
