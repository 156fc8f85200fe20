"""Generated tables for the training tests."""

import numpy as np
import pandas as pd

import textop

WORDS = np.array([f"w{number}" for number in range(400)])


def texts(rows, seed=0, length=8):
    return [" ".join(row) for row in np.random.default_rng(seed).choice(WORDS, (rows, length))]


def planted(rows=400, seed=0):
    """`y` follows the word "leak", `hours` and `site`; `noise` and the other words tell nothing."""
    random = np.random.default_rng(seed + 1000)
    leaks, hours = random.random(rows) < 0.4, random.normal(size=rows)
    site = random.choice(["north", "south", "east"], rows)
    return pd.DataFrame(
        {
            "notes": [t + " leak" * int(k) for t, k in zip(texts(rows, seed), leaks, strict=True)],
            "hours": hours,
            "site": site,
            "noise": random.normal(size=rows),
            "y": 3 * leaks + hours + 2 * (site == "north") + random.normal(size=rows),
        }
    )


def schema(goal="CONTINUOUS", text=None, **more):
    op_types = {"notes": "TEXT", "hours": "CONTINUOUS", "site": "CATEGORICAL"}
    return fields(text, **op_types | {"noise": "CONTINUOUS"} | more, y=goal)


def fields(text=None, **op_types):
    """Every text gets a text block, so that what is computed is known."""
    return [
        {"fieldName": name, "opType": op_type} | ({"text": text or {}} if op_type == "TEXT" else {})
        for name, op_type in op_types.items()
    ]


def train(table, schema, **options):
    return textop.train(table, "y", schema, **{"learner": "linear"} | options)


def as_goal(table, op_type):
    if op_type == "BOOLEAN":
        return table.assign(y=table.y > 2)
    if op_type == "CONTINUOUS":
        return table
    return table.assign(y=np.array(["low", "mid", "high"])[np.digitize(table.y, [1, 3])])
