import json

import pytest

from tests.support import fit_text, plain_runtime, terms_of
from textop.cli import main


@pytest.mark.parametrize(
    ("language", "row", "kept"),
    [
        ("english", "The pump is not off, it is out", {"pump", "not", "off", "out"}),
        ("german", "Die Pumpe ist nicht dicht", {"pumpe", "nicht", "dicht"}),
        ("french", "La pompe ne démarre pas", {"pompe", "ne", "démarre", "pas"}),
        ("spanish", "La bomba no arranca", {"bomba", "no", "arranca"}),
        ("russian", "Насос и шланг не работают", {"насос", "шланг", "не", "работают"}),
    ],
)
def test_function_words_go_and_negations_stay(language, row, kept):
    featurizer = fit_text([row, row], stopWords=language, maxNGramSize=1)
    assert set(terms_of(featurizer)) == kept
    assert plain_runtime(featurizer.to_model())([row.upper()]).tolist() == [[1] * len(kept)]


def test_every_list_loads_and_spares_a_part_number(capsys):
    with pytest.raises(SystemExit):
        main(["plugins", "--json"])
    languages = json.loads(capsys.readouterr().out)["stop list"]
    assert len(languages) > 30
    for language in languages:
        assert terms_of(fit_text(["PX-200"] * 2, stopWords=language)) == ["px-200"]
