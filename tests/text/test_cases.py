import json
from pathlib import Path

import pytest

from tests.support import fit_text, plain_runtime, terms_of

CASES = json.loads((Path(__file__).parent / "counts.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_kernel_and_runtime_count_as_specified(case):
    featurizer = fit_text(case["fit"], **case["text"])
    rows, counts = map(list, zip(*case["score"], strict=True))
    run = plain_runtime(featurizer.to_model())

    assert terms_of(featurizer) == (case.get("terms") or case["text"]["vocabulary"])
    assert featurizer.transform({"notes": rows}).toarray().tolist() == counts
    assert run(rows).tolist() == counts
    assert run(rows * 5).tolist() == counts * 5
    assert run([]).shape == (0, len(counts[0]))
