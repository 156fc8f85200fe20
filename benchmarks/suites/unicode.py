"""A million generated rows of arbitrary Unicode: the plain reference, the kernel and the graph."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row, Tables
from tests.text.reference import AWKWARD, Reference
from textop import Featurizer
from textop.features.verification import differing_rows

_ROUNDS, _ROWS = 120, 8400
_KINDS = ["counts", "presence", "frequency", "tfidf", "chars", "stats"]
_CHOICES = {
    "lowercase": [True, True, False],
    "punctuation": ["strip", "separate", "keep"],
    "stripAccents": [True, False],
    "stem": [None, None, "english", "russian"],
    "maxNGramSize": [1, 2, 3, 5],
    "maxVocabSize": [5, 30],
    "stopWords": [[], ["the", "É"]],
}


def run(tables: Tables) -> Iterator[Row]:
    from_reference = from_graph = 0
    for seed in range(_ROUNDS):
        random, kind = np.random.default_rng(seed), _KINDS[seed % len(_KINDS)]
        text = {key: values[random.integers(len(values))] for key, values in _CHOICES.items()}
        rows = _generated_rows(random)
        block = text | {"features": [{"kind": kind}]}
        featurizer = Featurizer([{"fieldName": "notes", "opType": "TEXT", "text": block}])
        kernel = featurizer.fit({"notes": rows[:300]}).transform({"notes": rows})
        reference = Reference(rows[:300], **text)
        expected = np.array([reference.features(kind, row) for row in rows], np.float32)
        from_reference += len(differing_rows(expected, kernel))
        from_graph += len(differing_rows(kernel, featurizer.to_model().transform({"notes": rows})))
    total = f"of {_ROUNDS * _ROWS:,}"
    yield Row(
        "generated rows where the kernel differs from the reference", f"{from_reference} {total}"
    )
    yield Row("generated rows where the graph differs from the kernel", f"{from_graph} {total}")


def _generated_rows(random: np.random.Generator) -> list[str]:
    """A few fragments recur, so that there are terms, among characters from all of Unicode."""
    points = (2 ** random.uniform(0, np.log2(0x110000), _ROWS)).astype(int)
    characters = [chr(point) for point in points if not 0xD800 <= point < 0xE000]
    parts = np.array([*AWKWARD, *characters[:30]], object)
    pool = ["".join(random.choice(parts, random.integers(1, 4))) for _ in range(12)]
    pool += [fragment.upper() for fragment in pool[:4]]
    pieces = np.array([*pool * 1000, *[" "] * 14_000, *characters], object)
    return ["".join(row[: random.integers(17)]) for row in random.choice(pieces, (_ROWS, 16))]
