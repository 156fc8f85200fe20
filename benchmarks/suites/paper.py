"""Foster, Liberman and Stine's "Featurizing Text": its simulation, and its task on the listings."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold

from benchmarks.harness import Row, Tables, best_time, duration
from textop import Featurizer, TextFeaturizer

RECIPE = Path(__file__).parents[2] / "schemas" / "listings-paper.json"
ROWS, TYPES, TOPICS, SEEDS = 5000, 1500, 30, 10

# Adjusted R² for each topic parameter: the paper's, and that of a plain NumPy rerun with 4 seeds.
PREDICTORS = {
    "LSA, sqrt": {0.01: (0.561, 0.566), 0.10: (0.437, 0.399)},
    "LSA, unweighted": {0.01: (0.470, 0.482), 0.10: (0.368, 0.345)},
    "200 commonest words": {0.01: (0.395, 0.415), 0.10: (0.124, 0.158)},
}
PUBLISHED = {"counts": 0.681, "lsa": 0.612, "eigenwords": 0.660, "all": 0.703}


def run(tables: Tables) -> Iterator[Row]:
    yield from simulation()
    train, test = tables.read("listings"), tables.read("listings", "test")
    yield from _comparison(train, test)
    yield from _lighthouse(train, test)


def simulation() -> Iterator[Row]:
    for overlap in (0.01, 0.10):
        means = np.mean([_simulate(overlap, seed) for seed in range(SEEDS)], axis=0)
        for (name, figures), mean in zip(PREDICTORS.items(), means, strict=True):
            published, rerun = figures[overlap]
            yield Row(
                f"generated topics {overlap:.2f}, {name}: adjusted R², mean of {SEEDS} seeds",
                f"{mean:.3f}",
                "the paper (a NumPy rerun)",
                f"{published:.3f} ({rerun:.3f})",
                f"{mean - rerun:+.3f} from the rerun",
            )


def _simulate(overlap: float, seed: int) -> list[float]:
    random = np.random.default_rng(seed)
    topics = random.dirichlet(np.full(TYPES, overlap), TOPICS)
    mixtures = random.dirichlet(np.full(TOPICS, 0.4), ROWS)
    from_topic = random.multinomial(random.poisson(50, ROWS), mixtures)
    signal = from_topic @ random.normal(2, 1, TOPICS)
    goal = signal + random.normal(0, signal.std() * np.sqrt(0.4 / 0.6), ROWS)

    by_topic = list(zip(topics, from_topic.T, strict=True))
    rows = np.concatenate([np.repeat(np.arange(ROWS), sizes) for _, sizes in by_topic])
    types = np.concatenate([random.choice(TYPES, sizes.sum(), p=p) for p, sizes in by_topic])
    words = pd.Series(np.array([f"w{at}" for at in range(TYPES)], object)[types])
    texts = words.groupby(rows).agg(" ".join).reindex(range(ROWS))

    def explained(size: int | None, feature: dict) -> float:
        featurizer = TextFeaturizer(
            max_ngram_size=1, min_document_count=1, max_vocab_size=size, features=[feature]
        )
        return _adjusted_r2(featurizer.fit_transform(texts), goal)

    return [
        explained(None, {"kind": "lsa", "components": 100, "weighting": "sqrt"}),
        explained(None, {"kind": "lsa", "components": 100, "weighting": "none"}),
        explained(200, {"kind": "counts"}),
    ]


def _comparison(train: pd.DataFrame, test: pd.DataFrame) -> Iterator[Row]:
    """The description alone, under the recipe's tokens and each of its kinds."""
    features = {entry["kind"]: entry for entry in _recipe()["text"]["features"]}
    blocks = {}
    for kind in ("counts", "lsa", "eigenwords"):
        featurizer = _featurizer(features[kind])
        fitted, new = _dense(featurizer.fit_transform(train)), _dense(featurizer.transform(test))
        spread = np.sqrt(fitted.var(axis=0).sum())  # so that each block has an equal say in "all"
        blocks[kind] = fitted / spread, new / spread
    blocks["all"] = tuple(np.hstack(parts) for parts in zip(*blocks.values(), strict=True))
    # A host reuses text, and the test rows are new hosts, so like openings share a fold.
    openings = train["description"].fillna("").str[:40]
    for kind, (fitted, new) in blocks.items():
        predicted = _tuned_ridge(fitted, train["log_price"].to_numpy(), openings).predict(new)
        yield Row(
            f"listings, {kind} ({fitted.shape[1]:,} columns): test R² of ridge regression",
            f"{r2_score(test['log_price'], predicted):.3f}",
            "the paper's own listings, adjusted R² of the training rows",
            f"{PUBLISHED[kind]:.3f}",
        )
    both = _featurizer(features["lsa"], {**features["eigenwords"], "components": 250})
    every = pd.concat([train, test])
    yield Row(
        f"{len(every):,} listings to 1,000 features, half LSA and half eigenwords",
        duration(best_time(lambda: both.fit_transform(every), budget=4)),
        "the paper, 7,384 listings",
        "a few seconds",
    )


def _lighthouse(train: pd.DataFrame, test: pd.DataFrame) -> Iterator[Row]:
    """Correlations in the test rows, as the mean of several ways to hide nine values in ten."""
    featurizer, found = _featurizer(_recipe()["text"]["features"][-1]), []
    for seed in range(SEEDS):
        random = np.random.default_rng(seed)
        known, stated = (t["bathrooms"].where(random.random(len(t)) < 0.1) for t in (train, test))
        estimated = featurizer.fit(train.assign(bathrooms=known)).transform(test[["description"]])
        columns = pd.DataFrame(
            {"estimated": estimated[:, 0], "filled": stated.fillna(known.mean())}
        )
        found.append([columns.corrwith(test[name]) for name in ("log_price", "bathrooms")])
    for name, (ours, filled) in zip(("log price", "bathrooms"), np.mean(found, 0), strict=True):
        yield Row(
            f"lighthouse for bathrooms, 90% hidden: test correlation with {name}",
            f"{ours:.3f}",
            "mean-filling",
            f"{filled:.3f}",
            f"{ours / filled:.1f}×",
        )
    complete = test["bathrooms"].corr(test["log_price"])
    yield Row("bathrooms, none hidden: test correlation with log price", f"{complete:.3f}")


def _recipe() -> dict:
    return json.loads(RECIPE.read_text())[0]


def _featurizer(*features: dict) -> Featurizer:
    field = _recipe()
    return Featurizer([{**field, "text": {**field["text"], "features": list(features)}}])


def _tuned_ridge(features: np.ndarray, goal: np.ndarray, groups: pd.Series) -> Ridge:
    """The penalty is chosen on three folds of the training rows, each fitted once for them all."""
    penalties = np.geomspace(0.1, 100, 7)
    goals, errors = np.tile(goal[:, None], len(penalties)), np.zeros(len(penalties))
    for fitted, held in GroupKFold(3).split(features, groups=groups):
        predicted = Ridge(penalties).fit(features[fitted], goals[fitted]).predict(features[held])
        errors += np.square(predicted - goals[held]).sum(axis=0)
    return Ridge(penalties[errors.argmin()]).fit(features, goal)


def _adjusted_r2(features: np.ndarray | sparse.csr_array, goal: np.ndarray) -> float:
    design = np.column_stack([np.ones(len(goal)), _dense(features)])
    residuals = goal - design @ np.linalg.lstsq(design, goal)[0]
    return 1 - np.square(residuals).sum() / (len(goal) - design.shape[1]) / goal.var(ddof=1)


def _dense(features: np.ndarray | sparse.csr_array) -> np.ndarray:
    return (features.toarray() if sparse.issparse(features) else features).astype(np.float64)
