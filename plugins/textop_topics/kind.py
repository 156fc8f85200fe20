"""The settings of `topics`, and what is checked before and after they are learned."""

from typing import Literal

import numpy as np
from pydantic import Field

from textop.plugin import DataError, FeatureKind, Step, TfIdf, TrainingText, note, task
from textop_topics.mixtures import LdaMixture, NmfMixture

_MOST_VALUES = 200_000_000


class Topics(FeatureKind):
    """Each row's share of each topic. A topic is named by its top words."""

    components: int = Field(10, ge=1, le=500, strict=True)
    """How many topics."""
    method: Literal["lda", "nmf"] = "lda"
    """Latent Dirichlet allocation of the counts, or non-negative factors of their TF-IDF."""

    def fit(self, text: TrainingText) -> Step:
        from textop_topics.learning import lda_topics, nmf_topics  # scikit-learn is slow to load

        vocabulary, seed = text.vocabulary, text.context.seed
        weighting = TfIdf(sublinear=True, normalize=True).fit(text)
        if not text.counts(vocabulary).nnz:
            raise DataError("topics: no row holds a term of the vocabulary. List terms that occur.")
        if self.components * (len(text) + len(vocabulary)) > _MOST_VALUES:
            raise DataError(
                f"topics: components × (rows + terms) may be at most {_MOST_VALUES:,}. "
                "Lower components or maxVocabSize, or fit on fewer rows."
            )
        with task("Finding topics"):
            topics = nmf_topics(weighting.transform(text), self.components, seed)
            if self.method == "lda":
                topics = lda_topics(text.counts(vocabulary), topics, seed)
        if len(topics) < self.components:
            note(
                f"topics: {self.components:,} components were asked for, but the {len(text):,} "
                f"rows and their terms give only {len(topics):,}."
            )
        by_term = np.ascontiguousarray(topics.T, np.float32)
        top_words = vocabulary.top_terms(by_term)
        if self.method == "lda":
            return LdaMixture(by_term, top_words, vocabulary)
        return NmfMixture(by_term, top_words, weighting)
