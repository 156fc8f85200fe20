"""Generated tables in which what there is to find is known."""

import numpy as np
import pandas as pd

FILLER = [f"word{at}" for at in range(150)]
TOPICS = [[f"{stem}{at}" for at in range(40)] for stem in ("pump", "dress", "bank")]


def schema(**op_types):
    return [{"fieldName": name, "opType": op_type} for name, op_type in op_types.items()]


SCHEMA = schema(notes="TEXT", hours="CONTINUOUS", site="CATEGORICAL", goal="BOOLEAN")
NUMBER_SCHEMA = [*SCHEMA[:-1], *schema(goal="CONTINUOUS")]
CLASS_SCHEMA = [*SCHEMA[:-1], *schema(goal="CATEGORICAL")]


def orders(rows=2000, seed=0, phrase="leak"):
    """A table whose goal is noise, and which of its rows have the phrase."""
    random = np.random.default_rng(seed)
    has = random.random(rows) < 0.3
    words = random.choice(FILLER, (rows, 6)).tolist()
    notes = [
        " ".join([*w[:3], *[phrase] * int(h), *w[3:]]) for w, h in zip(words, has, strict=True)
    ]
    table = {
        "notes": notes,
        "hours": random.uniform(0, 1000, rows).round(1),
        "site": random.choice(["north", "south", "east"], rows),
        "goal": random.random(rows) < 0.3,
    }
    return pd.DataFrame(table), has


def likelier(where):
    # A stream that no seed of `orders` gives: the same one would tie the goal to the phrase.
    random = np.random.default_rng([1, 1])
    return random.random(len(where)) < np.where(where, 0.9, 0.1)


def on_topics(topics, seed=0):
    random = np.random.default_rng(seed)
    return [" ".join([*random.choice(TOPICS[t], 5), *random.choice(FILLER, 4)]) for t in topics]
