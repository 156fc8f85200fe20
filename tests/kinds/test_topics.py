import numpy as np
import pytest

import textop
from tests.kinds.topical import topical_rows
from tests.support import fit_text, terms_of
from textop.errors import TextopWarning

each_method = pytest.mark.parametrize("method", ["lda", "nmf"])


@each_method
def test_planted_topics_are_found_named_and_measured_in_new_rows(method):
    rows, mixtures = topical_rows(400)
    feature = {"kind": "topics", "components": 4, "method": method}
    featurizer = fit_text(rows[:300], maxNGramSize=1, features=[feature])
    top_words = featurizer.transform_.encodings[0].step.describe()["topWords"]
    planted = [{int(word[1]) for word in words} for words in top_words]
    assert sorted(map(tuple, planted)) == [(0,), (1,), (2,), (3,)]
    assert terms_of(featurizer)[2] == "_".join(["2", *top_words[2][:3]])
    shares = featurizer.transform({"notes": rows[300:]})
    np.testing.assert_allclose(shares.sum(axis=1), 1, rtol=1e-5)
    assert np.abs(shares - mixtures[300:, [min(topic) for topic in planted]]).mean() < 0.06


@each_method
def test_a_row_with_no_term_has_equal_shares(method):
    feature = {"kind": "topics", "components": 4, "method": method}
    shares = fit_text(topical_rows(60)[0], features=[feature]).transform({"notes": ["", "unseen"]})
    np.testing.assert_allclose(shares, 0.25, rtol=1e-4)


@each_method
def test_too_many_topics_give_as_many_as_there_are(method):
    with pytest.warns(TextopWarning, match="10 components were asked for.* only 2"):
        fit_text(["oil leak", "worn tyre"] * 3, features=[{"kind": "topics", "method": method}])


def test_the_number_of_topics_is_bounded():
    with pytest.raises(textop.TextopError, match="components: should be less than or equal to 500"):
        fit_text(["oil leak"] * 3, features=[{"kind": "topics", "components": 501}])
