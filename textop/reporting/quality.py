"""The report's account of a model, from the rows that validation held out."""

from typing import Any

import numpy as np

from textop.model import Model
from textop.reporting import plots
from textop.schema.spelling import spell

CHECKED = 0.2  # the share of rows in the sentence about checking the likeliest


def model_quality(model: Model, target: int | None) -> dict[str, Any]:
    """`target` is the one class in question, if there is one."""
    about, actual = model.metadata.model_extra or {}, model.held_out.goal.values
    predicted, found = model.held_out.predicted, None
    if model.metadata.classes is None:
        figures = {
            "Predicted and actual": plots.predicted_and_actual(actual, predicted[:, 0]),
            "The size of its errors": plots.errors(actual, predicted[:, 0]),
        }
    elif target is not None:
        is_true, chances = model.held_out.goal.targets[:, target], predicted[:, target]
        found = float(plots.found_by_checking(is_true, chances, np.array(CHECKED)))
        figures = {
            "How many you find by checking the likeliest rows": plots.gains(is_true, chances),
            "Whether its chances come true": plots.calibration(is_true, chances, "actual share"),
        }
    elif model.metadata.task == "labels":
        has = model.held_out.goal.targets.ravel()
        figures = {
            "How many labels you find by checking the likeliest": plots.gains(
                has, predicted.ravel()
            ),
            "Whether its chances come true": plots.calibration(
                has, predicted.ravel(), "actual share"
            ),
        }
    else:
        counts = np.array(about["validation"]["confusionMatrix"])
        names = [spell(name) for name in model.metadata.classes]
        is_right, chances = predicted.argmax(axis=1) == actual, predicted.max(axis=1)
        figures = {
            "What the commonest classes are taken for": plots.confusion(counts, names),
            "Whether it is right when it is sure": plots.calibration(is_right, chances, "right"),
        }
    return {
        "validation": about["validation"],
        "learner": about["learner"],
        "leaks": about["leaks"],
        "figures": figures,
        "checked": CHECKED,
        "found": found,
    }
