import base64
import re
import shutil
from html import unescape
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import textop
from docs.screenshot import chromium
from tests.analytics.planted import NUMBER_SCHEMA, SCHEMA, likelier, orders, schema
from textop.errors import TextopWarning
from textop.explaining import Effect
from textop.reporting.examples import pieces

SCRIPT = "<script>document.title='changed'</script>"
MARKUP = f'{SCRIPT} "><img src=x.png> </style> $\\frac$ {{{{7*7}}}} 漏れ \x1b\u202e'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def assert_inert(html):
    page = Page(html)
    assert page.tags.isdisjoint({"script", "iframe", "object", "embed", "svg"})
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert not re.search("https?:|url\\(|@import|[\x1b\u202e]", html)
    return page


@pytest.fixture(scope="module")
def marked_up():
    table, has = orders(300)
    # Of uneven length, or else the number of words would tell the goal as well as "leak" does.
    padding = [" pad" * count for count in np.random.default_rng(7).integers(0, 9, len(has))]
    table = table.assign(notes=table.notes + padding + f" {MARKUP}", goal=likelier(has))
    table[SCRIPT] = np.where(table.goal & (table.hours > 800), MARKUP, "plain")
    return table, [*SCHEMA, *schema(**{SCRIPT: "CATEGORICAL"})]


@pytest.fixture(scope="module")
def report(marked_up):
    table, fields = marked_up
    return textop.report(table, "goal", fields, learner="linear")


def test_the_page_has_every_part_and_keeps_markup_as_text(report):
    text = assert_inert(report.html).text
    sections = ["signals", "profiles", "clusters", "model", "decisions", "examples", "fields"]
    assert re.findall('<section id="(.*)">', report.html) == sections
    assert report.html.count("<img") == 4
    for expected in (SCRIPT, "{{7*7}}", "“leak”", "ROC AUC", "commonest terms of notes"):
        assert expected in text
    assert re.search('<mark class="up"[^>]*>[^<]*leak', report.html)


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_browser_shows_the_markup_and_runs_none_of_it(report, tmp_path):
    # Without the page's own policy, so that escaping is tested alone.
    html, removed = re.subn("<meta http-equiv[^>]*>", "", report.html)
    (tmp_path / "r.html").write_text(html, "utf-8")
    rendered = chromium(tmp_path / "r.html", "--dump-dom")
    assert removed == 1
    assert "<title>What goes with goal</title>" in rendered
    assert SCRIPT in assert_inert(rendered).text


def test_classes_named_in_markup_are_drawn_as_text():
    table, has = orders(150)
    table["goal"] = np.where(likelier(has), "$\\x$<b>漏\x02", table.site)
    html = textop.report(table, "goal", schema(notes="TEXT"), learner="linear").html
    images = [link.partition("base64,")[2] for link in assert_inert(html).links if "svg" in link]
    drawn = ["".join(ElementTree.fromstring(base64.b64decode(i)).itertext()) for i in images]
    assert any("$\\x$<b>漏" in text for text in drawn)


def test_a_number_gives_the_same_page_twice():
    table, has = orders(120)
    table["goal"] = 1000 + has + table.hours / 1000
    first, again = (textop.report(table, "goal", NUMBER_SCHEMA, learner="linear") for _ in "12")
    assert first == again
    assert f"{table.goal.mean():,.2f}" in first.html


def test_a_part_that_the_rows_cannot_give_is_left_out_with_the_reason():
    table = {"notes": ["oil leak"] * 12, "goal": [True, False] * 6}
    with pytest.warns(TextopWarning, match="no clusters"):
        page = textop.report(table, "goal", schema(notes="TEXT"), learner="linear")
    assert "too much alike" in page.html
    assert "than chance would" in page.html


def test_a_long_text_is_cut_around_its_strongest_word():
    text = "x " * 5000 + "leak" + " y" * 5000
    found = pieces(text, [Effect("notes", "leak", 0.5, [(10_000, 10_004)])], 0.5)
    assert [piece.text for piece in found if piece.strength] == ["leak"]
    assert found[0].text == found[-1].text == "…"
    assert sum(len(piece.text) for piece in found) < 700


def test_fitted_objects_show_themselves_in_a_notebook(marked_up, report, tmp_path):
    table, fields = marked_up
    clusters = textop.clusters(table, 2, fields)
    clusters.save(tmp_path / "c.onnx")
    shown = [
        (textop.train(table, "goal", fields, learner="linear", folds=1), "ROC AUC"),
        (clusters, clusters.summary.typical[0][0][:20]),
        (textop.load(tmp_path / "c.onnx"), "what sets it apart"),
        (textop.Featurizer(fields).fit(table), SCRIPT),
        (textop.TextFeaturizer().fit(table.notes), "300 rows"),
    ]
    for fitted, expected in shown:
        assert expected in assert_inert(fitted._repr_html_()).text
    assert "300 rows" in shown[-1][0]._repr_mimebundle_()["text/html"]
    assert "TextFeaturizer" in textop.TextFeaturizer()._repr_html_()
    assert unescape(report._repr_html_().split('srcdoc="')[1].split('"')[0]) == report.html


def test_the_command_writes_one_file_or_none(command):
    orders(100)[0].to_csv("t.csv", index=False)
    assert command("report t.csv --goal goal --learner nope -o r.html")[0] == 2
    assert command("report t.csv --goal goal -o t.csv")[0] == 2
    assert not Path("r.html").exists()
    assert command("report t.csv --goal goal --goal-class false --learner linear -o r.html")[0] == 0
    assert "goal is false" in Path("r.html").read_text("utf-8")
