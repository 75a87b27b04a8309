"""Any learner on a user's table, with the columns and the scale of the first model."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd

from metabounds.tasks.backtesting.scoring import Fold
from metabounds.tasks.backtesting.splits import Split


def score_learner(
    fold: Fold, name: str, learner: Any, splits: list[Split], rng: np.random.Generator
) -> Iterator[pd.DataFrame]:
    known, unseen = (fold.columns.without_intercept(d.values) for d in (fold.known, fold.unseen))
    tasks = grouped(np.argsort(fold.known.codes, kind="stable"), fold.known.codes)
    learner = deepcopy(learner)
    learner.fit([known[rows, :-1] for rows in tasks], [known[rows, -1] for rows in tasks], rng)
    for split in splits:
        predictions = [
            learner.predict(unseen[support, :-1], unseen[support, -1], unseen[query, :-1])
            for support, query in zip(
                split.support, grouped(split.query, split.episodes), strict=True
            )
        ]
        joined = np.concatenate(predictions)
        errors = fold.squared_errors(split.query, np.where(np.isfinite(joined), joined, np.nan))
        yield fold.by_task(split, {"model": errors})


def grouped(rows: Any, codes: Any) -> list[Any]:
    """Cut `rows`, which are sorted by their codes, into one array for each code."""
    return np.split(rows, np.cumsum(np.bincount(codes))[:-1])
