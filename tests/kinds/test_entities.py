from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textop
from tests.support import dense, fit_text, plain_runtime, terms_of
from textop.errors import TextopWarning


def entities(rows=("some text",), **options):
    return fit_text(list(rows), features=[{"kind": "entities", **options}])


def found(featurizer, row):
    """The row's counts that aren't 0, which the graph must give too."""
    counts = dense(featurizer.transform({"notes": [row]}))[0].tolist()
    assert plain_runtime(featurizer.to_model())([row])[0].tolist() == counts
    return {name: n for name, n in zip(terms_of(featurizer), counts, strict=True) if n}


def test_the_longest_name_wins_and_keeps_its_stop_words():
    names = {"show": ["Game of Thrones", "game of THRONES"], "thing": ["game", "thrones"]}
    assert found(entities(names=names), "A game: GAME OF THRONES, not Game Thrones") == {
        "show": 1,
        "thing": 3,
        "show=Game of Thrones": 1,
        "thing=game": 2,
        "thing=thrones": 1,
    }


def test_a_name_may_be_in_two_classes():
    featurizer = entities(names={"city": ["Paris", "Rome"], "person": ["Paris"]}, perName=False)
    assert found(featurizer, "Paris, Rome") == {"city": 2, "person": 1}


def phrases(longest):
    return st.lists(st.sampled_from("abc"), min_size=1, max_size=longest).map(" ".join)


@settings(max_examples=40)
@given(st.lists(phrases(4), min_size=1, max_size=6, unique=True), st.lists(phrases(14), min_size=1))
def test_names_are_taken_from_the_left_and_never_overlap(names, rows):
    expected = []
    for row in rows:
        words, counts = row.split(), Counter()
        while words:
            fitting = [name.split() for name in names if words[: len(name.split())] == name.split()]
            longest = max(fitting, key=len, default=[""])
            counts[" ".join(longest)] += 1
            words = words[len(longest) :]
        expected.append([counts[name] for name in names])
    featurizer = entities(names={"x": names})
    assert dense(featurizer.transform({"notes": rows}))[:, 1:].tolist() == expected
    assert plain_runtime(featurizer.to_model())(rows)[:, 1:].tolist() == expected


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("names.json", '{"part": ["main valve", "no"]}'),
        ("names.yaml", "part: [main valve, no]"),
        ("names.csv", "Name,Class\nmain valve,part\nno,part\n"),
        ("part.txt", "\ufeffmain valve\r\n\r\nno\r\n"),
    ],
)
def test_a_file_of_names_is_frozen_into_the_model(tmp_path, file, content):
    (tmp_path / file).write_text(content, "utf-8")
    featurizer = entities(names=str(tmp_path / file))
    (tmp_path / file).unlink()
    assert found(featurizer, "No main valve") == {"part": 2, "part=main valve": 1, "part=no": 1}


MINED_ROWS = [
    "Visit the Gallery of Modern Art in South Bank, Brisbane.",
    "Visit us. South Bank is near the Gallery of Modern Art, and has a Pool",
    "We love Brisbane, South Bank and the pool, and I swim in the Pool by the pool",
    "I said that I like the pool",
    "THE POOL IS HUGE",
    "POOL IS HUGE",
]


def test_capitalised_runs_are_mined_but_not_sentence_openings_or_common_words():
    featurizer = entities(MINED_ROWS, mine=True)
    names = ["name=South Bank", "name=Brisbane", "name=Gallery of Modern Art"]
    assert terms_of(featurizer) == ["name", *names]
    assert found(featurizer, "south bank") == {"name": 1, "name=South Bank": 1}
    assert terms_of(entities(MINED_ROWS, mine=True, maxMined=1)) == ["name", names[0]]


def test_a_listed_name_is_not_mined_again():
    featurizer = entities(MINED_ROWS, mine=True, names={"city": ["BRISBANE"]})
    assert found(featurizer, "Brisbane") == {"city": 1, "city=BRISBANE": 1}
    assert featurizer.transform_.encodings[0].step.describe()["topWords"][0] == ["BRISBANE"]


def test_mining_nothing_is_said():
    with pytest.warns(TextopWarning, match="no name was mined"):
        assert "money" in terms_of(entities(["ALL CAPITALS"] * 3))
    with pytest.raises(textop.TextopError, match="no name was mined"):
        entities(["no capitals"] * 3, mine=True)


@pytest.mark.parametrize(
    ("row", "counts"),
    [
        ("$20, €1.200,50, USD 5, 30 dollars, 7€ and $5k", {"money": 6}),
        ("3.5 bar, 10mm, 40 %, 90°C, 1,200 sq ft, 5-minute, 12V, 500A", {"quantity": 8}),
        ("2024-03-05, 5/3/24, 12-Jan-2020, 3rd of May, March 5, 2024, Dec 2024", {"date": 6}),
        ("PX-200, SHD0024, 6ES7-214, 3300X51, RH120C-LH", {"partNumber": 5}),
        ("write to a.b+c@mail.example.org.", {"email": 1}),
        ("(https://example.org/PX-200/2024-03-05?q=5kg) www.example.org", {"url": 2}),
        ("2 may be in 3 bays, 1 A frame, version 1.2.3, 5 great mats", {}),
    ],
)
def test_built_in_patterns(row, counts):
    assert found(entities(patterns=True), row) == counts


def test_patterns_of_ones_own_go_beside_built_in_ones():
    featurizer = entities(patterns={"ticket": r"#\d+", "money": None})
    assert found(featurizer, "#12 and #7 cost $5 on 5/3/24") == {"ticket": 2, "money": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"patterns": ["mony"]}, 'Did you mean "money"'),
        ({"patterns": {"x": "(?<=a)b"}}, "RE2"),
        ({"patterns": []}, "nothing to count"),
        ({"names": "absent.csv"}, 'no file "absent.csv"'),
        ({"names": ["Acme"]}, "a list of names for each class"),
        ({"names": {"x": "Acme"}}, "a list of names for each class"),
        ({"names": {"x": []}}, "list 1 to"),
        ({"names": {"x": ["?!"]}}, r'"\?!" in the class "x" can never match'),
        ({"names": {"x": ["word " * 17]}}, "1 to 16 words"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(textop.TextopError, match=message):
        entities(**options)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a.json", b'["Acme"]', "a list of names for each class"),
        ("a.json", b"{", "Expecting"),
        ("a.txt", b"caf\xe9", "not in UTF-8"),
        ("a.csv", b"name,kind\nAcme,firm\n", "class"),
        ("a.csv", b"name,class\nAcme,\n", "has no class"),
    ],
)
def test_a_bad_file_is_named(tmp_path, file, content, message):
    (tmp_path / file).write_bytes(content)
    with pytest.raises(textop.TextopError, match=message):
        entities(names=str(tmp_path / file))
