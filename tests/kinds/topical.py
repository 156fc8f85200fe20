"""Generated rows whose topics are known."""

import numpy as np


def topical_rows(count, topics=4, seed=0):
    """Rows that mix topics of 15 words each, and the mixtures."""
    random = np.random.default_rng(seed)
    mixtures = random.dirichlet(np.full(topics, 0.4), count)
    rows = [
        " ".join(f"t{t}w{random.integers(15)}" for t in random.choice(topics, 30, p=mixture))
        for mixture in mixtures
    ]
    return rows, mixtures
