"""Learning a vocabulary and counting, against scikit-learn and Polars, on all cores."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
import polars as pl
import pyarrow as pa
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from benchmarks.harness import Row, Tables, best_time, race
from benchmarks.memory import memory_of
from benchmarks.polars_peer import count_terms
from textop import TextFeaturizer

_CYRILLIC = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "абцдефгхийклмнопщрстувшжызАБЦДЕФГХИЙКЛМНОПЩРСТУВШЖЫЗ",
)


def ours(stop_words: str | None = None) -> TextFeaturizer:
    return TextFeaturizer(max_vocab_size=None, stop_words=stop_words)


def theirs(stop_words: str | None = None) -> CountVectorizer:
    return CountVectorizer(ngram_range=(1, 2), min_df=2, stop_words=stop_words)


def corpora(tables: Tables) -> dict[str, list[str]]:
    reviews, injuries = (
        tables.texts("clothing", "Review Text"),
        tables.texts("injuries", "NARRATIVE"),
    )
    everything = [
        text
        for table in ("clothing", "injuries", "listings", "banking", "workorders")
        for field in tables.text_fields(table)
        for part in ("train", "test")
        for text in tables.texts(table, field, part)
    ]
    words = " ".join(injuries).split()
    return {
        "reviews": reviews,
        "injuries": injuries,
        "every text": everything,
        "rows of 5 words": [" ".join(words[at : at + 5]) for at in range(0, len(words), 5)],
        "rows of 30 kB": [" ".join(reviews[at : at + 100]) for at in range(0, len(reviews), 100)],
        "upper case": [text.upper() for text in injuries],
        "transliterated to Cyrillic": [text.translate(_CYRILLIC) for text in reviews],
    }


def run(tables: Tables) -> Iterator[Row]:
    all_texts = corpora(tables)
    for name, texts in all_texts.items():
        work = f"fit and transform, {name}, {sum(len(t.encode()) for t in texts) / 1e6:.0f} MB"
        time = best_time(partial(ours().fit_transform, texts))
        yield race(work, time, "CountVectorizer", best_time(partial(theirs().fit_transform, texts)))
        if name in ("reviews", "injuries", "every text"):
            yield race(work, time, "Polars", best_time(partial(count_terms, texts)))
            yield _memory(name, texts)

    reviews = all_texts["reviews"]
    ours_time, peer_time = (
        best_time(partial(m("english").fit_transform, reviews)) for m in (ours, theirs)
    )
    yield race(
        "fit and transform, reviews, stop words gone", ours_time, "CountVectorizer", peer_time
    )
    peer_time = best_time(partial(theirs().fit_transform, reviews))
    for library, make in {"pandas": pd.Series, "Polars": pl.Series, "Arrow": pa.array}.items():
        time = best_time(partial(ours().fit_transform, make(reviews)))
        yield race(f"fit and transform, reviews from {library}", time, "CountVectorizer", peer_time)

    for name in ("reviews", "injuries"):
        texts = all_texts[name]
        time, peer_time = (
            best_time(partial(m().fit(texts).transform, texts)) for m in (ours, theirs)
        )
        yield race(f"transform, {name}", time, "CountVectorizer", peer_time)
        chars = TextFeaturizer(max_vocab_size=None, features=[{"kind": "chars"}])
        peer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True)
        time, peer_time = (best_time(partial(m.fit_transform, texts)) for m in (chars, peer))
        yield race(f"chars, fit and transform, {name}", time, "TfidfVectorizer", peer_time)


def _memory(name: str, texts: list[str]) -> Row:
    used, peer = (
        memory_of(make().fit_transform, texts, warm_up=[texts[:20]]).added
        for make in (ours, theirs)
    )
    work = f"peak memory added, {name}"
    return Row(work, f"{used:.0f} MB", "CountVectorizer", f"{peer:.0f} MB", f"{peer / used:.1f}×")
