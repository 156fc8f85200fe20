"""What an expert builds by hand, and skrub's default. Each comes with its way to read a table."""

from collections.abc import Callable, Sequence

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from textop.schema import Field

Peer = tuple[BaseEstimator, Callable[[pd.DataFrame], pd.DataFrame]]

_GRIDS = {
    "BOOLEAN": (LogisticRegression(max_iter=1000), {"C": [0.1, 0.3, 1, 3, 10]}, "roc_auc"),
    "CONTINUOUS": (Ridge(), {"alpha": [0.3, 1, 3, 10, 30]}, "r2"),
    "CATEGORICAL": (LinearSVC(), {"C": [0.1, 0.3, 1]}, "accuracy"),
}


def expert_pipeline(
    fields: Sequence[Field], goal: Field, *, characters: bool, jobs: int = -1
) -> Peer:
    """The table is vectorized once, and only the learner is tuned: by 3 folds, in `jobs` jobs."""
    texts, categories, numbers = _names(fields)
    views = [{"ngram_range": (1, 2)}, {"analyzer": "char_wb", "ngram_range": (2, 5)}]
    columns = make_column_transformer(
        *(
            (TfidfVectorizer(min_df=2, sublinear_tf=True, **view), text)
            for text in texts
            for view in views[: 1 + characters]
        ),
        (OneHotEncoder(handle_unknown="ignore"), categories),
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
    )
    learner, grid, scoring = _GRIDS[goal.op_type]
    search = GridSearchCV(learner, grid, scoring=scoring, cv=3, n_jobs=jobs)
    return make_pipeline(columns, search), lambda rows: rows.fillna(dict.fromkeys(texts, ""))


def skrub_pipeline(fields: Sequence[Field], goal: Field) -> Peer:
    from skrub import tabular_pipeline

    task = "regressor" if goal.op_type == "CONTINUOUS" else "classifier"
    names = [name for group in _names(fields) for name in group]
    return tabular_pipeline(task), lambda rows: rows[names]


def _names(fields: Sequence[Field]) -> list[list[str]]:
    groups = [["TEXT"], ["CATEGORICAL", "ORDINAL"], ["CONTINUOUS", "BOOLEAN"]]
    return [[field.name for field in fields if field.op_type in group] for group in groups]
