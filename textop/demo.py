"""A generated table of maintenance work orders, for trying textop and for its tests.

An order is costly by chance, with odds that follow its fault, a few phrases and its hours.
"""

from __future__ import annotations

import json
import math
import random
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

GOAL = "costly"
SCHEMA: list[dict[str, Any]] = [
    {"fieldName": "order", "dataType": "STRING", "opType": "ENTITY_ID"},
    {"fieldName": "machine", "dataType": "STRING", "opType": "CATEGORICAL"},
    {"fieldName": "hours", "dataType": "DOUBLE", "opType": "CONTINUOUS"},
    {"fieldName": "notes", "dataType": "STRING", "opType": "TEXT"},
    {"fieldName": GOAL, "dataType": "BOOLEAN", "opType": "BOOLEAN"},
]

# The numbers are what each choice adds to the log-odds of a costly order.
_MACHINES = {"excavator": 0.4, "loader": 0.0, "haul truck": 0.2, "grader": -0.2, "drill rig": -0.4}
_JOBS = [
    (
        ["boom cylinder", "main pump", "swing motor", "control valve", "return hose"],
        {"hydraulic leak at {}": 2.6, "{} seized": 3.6, "{} weeping slightly": -0.8}
        | {"{} slow when cold": -0.4, "tighten fittings on {}": -1.6},
    ),
    (
        ["engine", "gearbox", "final drive", "turbo"],
        {"{} overheating under load": 2.6, "metal in oil sample from {}": 3.6}
        | {"top up oil in {}": -1.8, "change filters on {}": -1.8, "{} noisy at idle": 0.0},
    ),
    (
        ["bucket", "track frame", "chassis", "tow hitch"],
        {"{} cracked along the weld": 3.0, "paint peeling on {}": -1.8}
        | {"grease pins on {}": -2.0, "loose bolts on {}": -0.6},
    ),
    (
        ["alternator", "starter", "air con", "reverse camera", "cab display"],
        {"{} not working": 2.6, "{} working again after reset": -1.8}
        | {"replace fuse for {}": -1.8, "clean the plug on {}": -1.4},
    ),
]
_OPENINGS = ["", "", "", "operator reports ", "pre-start check: ", "night shift: ", "found "]
_REMARKS = {
    "machine down": 1.6,
    "needs crane": 1.4,
    "fixed on site": -1.0,
    "not urgent": -0.8,
    "parts in store": -0.2,
    "see the log book": 0.0,
    "workshop to follow up": 0.0,
    "parked by the café": 0.0,
    "second report this month": 0.3,
    "photos attached": 0.0,
    "left side": 0.0,
    "due at next service": -0.4,
}


def work_orders(rows: int = 1000, *, seed: int = 0, first: int = 1) -> pd.DataFrame:
    """Generated orders that fit `SCHEMA`, numbered from `first`. A seed always gives the same.

    >>> list(work_orders(3).columns)
    ['order', 'machine', 'hours', 'notes', 'costly']
    """
    import pandas as pd

    chance = random.Random(seed)
    orders = [(f"WO-{number:05}", *_order(chance)) for number in range(first, first + rows)]
    return pd.DataFrame(orders, columns=[field["fieldName"] for field in SCHEMA])


def write_files(folder: Path) -> None:
    """Orders to train on, later ones to score and evaluate, and their schema."""
    tables = {"workorders": work_orders(1000), "new_orders": work_orders(200, seed=1, first=1001)}
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, float_format="%g", lineterminator="\n")
    fields = ",\n".join(f"  {json.dumps(field)}" for field in SCHEMA)
    (folder / "schema.json").write_text(f"[\n{fields}\n]\n")


def plain_probabilities(model: Path, orders: pd.DataFrame) -> np.ndarray:
    """Each order's chance of being costly, as a service without textop would compute it."""
    import onnxruntime

    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    columns = {
        "machine": orders["machine"].to_numpy(object),
        "hours": orders["hours"].to_numpy(float),
        "notes": orders["notes"].to_numpy(object),
    }
    return session.run(["textop_probabilities"], columns)[0][:, 1]


def _order(chance: random.Random) -> tuple[str, float, str, bool]:
    machine = chance.choice(list(_MACHINES))
    hours = round(chance.gammavariate(4, 1500))  # on the machine's meter
    parts, faults = chance.choice(_JOBS)
    fault = chance.choice(list(faults))
    remarks = chance.sample(list(_REMARKS), chance.choice([0, 1, 1, 2, 2]))
    odds = _MACHINES[machine] + faults[fault] + sum(map(_REMARKS.__getitem__, remarks))
    odds += (hours - 6000) / 4000 - 1.2
    job = chance.choice(_OPENINGS) + fault.format(chance.choice(parts))
    notes = _as_typed([job, *remarks], chance)
    is_costly = chance.random() < 1 / (1 + math.exp(-odds))
    return machine, math.nan if chance.random() < 0.03 else float(hours), notes, is_costly


def _as_typed(clauses: list[str], chance: random.Random) -> str:
    """Sentences, a run-on line or all capitals, with two letters swapped here and there."""
    style = chance.random()
    if style < 0.5:
        text = " ".join(f"{clause[0].upper()}{clause[1:]}." for clause in clauses)
    else:
        text = ", ".join(clauses) if style < 0.8 else " - ".join(clauses).upper()
    words = text.split()
    for at, word in enumerate(words):
        if len(word) > 5 and chance.random() < 0.04:
            slip = chance.randrange(1, len(word) - 3)
            words[at] = word[:slip] + word[slip + 1] + word[slip] + word[slip + 2 :]
    return " ".join(words)
