"""Leave tasks out, refit without them, adapt on k of their rows, and score the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metabounds.arguments import Array, count
from metabounds.progress import track
from metabounds.tasks.backtesting.findings import findings, summarise
from metabounds.tasks.backtesting.splits import splits
from metabounds.tasks.dataset import Codes, Columns, Dataset, column, warn
from metabounds.tasks.files.names import listed
from metabounds.tasks.fitting.estimation import fit_dataset, read_dataset
from metabounds.tasks.model import FittedModel
from metabounds.tasks.prediction.adaptation import Adaptation, checked_level
from metabounds.tasks.spec import ModelSpec, spread_spec

MOST_TASKS_ALONE, FOLDS = 100, 10
MOST_REPEATS, ROWS_TO_SCORE = 20, 100_000
USUAL_SHOTS = (0, 1, 2, 3, 5, 8, 12, 20, 50)


@dataclass(frozen=True)
class Backtest:
    """`table` has one row for each k. `findings` are plain sentences."""

    table: pd.DataFrame
    findings: list[str]


@spread_spec
def backtest(
    data: pd.DataFrame,
    spec: ModelSpec,
    shots: Sequence[int] | None = None,
    order: str | None = None,
    level: float = 0.9,
    seed: int = 0,
) -> Backtest:
    """Measure the error on unseen tasks. The model's arguments are those of `fit`.

    The shots are random rows, or the first rows by the column `order`. Past 100 tasks, a
    tenth of them is left out at a time.
    """
    columns, level = Columns.of(spec), checked_level(level)
    dataset, rng = read_dataset(data, columns), np.random.default_rng(count("seed", seed))
    fit_dataset(dataset, spec, len(data))  # names what is wrong, if anything
    tasks, shots = len(dataset.names), chosen_shots(shots, np.bincount(dataset.codes))
    keys = None if order is None else order_keys(column(data, order).iloc[dataset.positions], order)
    repeats = int(np.clip(ROWS_TO_SCORE // len(dataset.codes), 1, MOST_REPEATS))
    folds = np.arange(tasks) if tasks <= MOST_TASKS_ALONE else rng.permutation(tasks) % FOLDS
    scores: list[pd.DataFrame] = []
    for fold in track(range(folds.max() + 1), "Backtesting"):
        held = folds[dataset.codes] == fold
        known, unseen = dataset.select(~held), dataset.select(held)
        try:
            model = fit_dataset(known, spec, len(known.codes))
        except ValueError as error:
            warn(f"Task {listed(unseen.names.tolist())} is not scored. Without it: {error}")
            continue
        orders = rng.random((repeats, held.sum())) if keys is None else keys[None, held]
        scores += score(model, known.values, unseen, orders, shots, level)
    if not scores:
        raise ValueError("No task could be left out and scored. A backtest needs more tasks.")
    by_task = pd.concat(scores)
    return Backtest(summarise(by_task, level), findings(by_task, level))


def chosen_shots(shots: Sequence[int] | None, sizes: Codes) -> list[int]:
    if len(sizes) < 3:
        raise ValueError("A backtest needs at least three tasks, as each refit takes two.")
    if shots is None:
        return [k for k in USUAL_SHOTS if k < np.sort(sizes)[(len(sizes) - 1) // 2]]
    chosen, most = (
        sorted({count("shots", k) for k in np.atleast_1d(shots).tolist()}),
        np.sort(sizes)[-2] - 1,
    )
    if not chosen or chosen[-1] > most:
        raise ValueError(f"Give shots from 0 to {most}, so that two tasks have rows left to score.")
    return chosen


def order_keys(cells: pd.Series, name: str) -> Array:
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.ordered:
        cells = cells.cat.codes.where(cells.notna())
    keys = cells if cells.dtype.kind == "M" else pd.to_numeric(cells, errors="coerce")
    if keys.isna().mean() > 0.5:
        keys = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
    for row, cell in cells[keys.isna()].items():
        raise ValueError(
            f"Row {row} of column {name!r} holds {cell!r:.40}. An order needs numbers "
            "throughout, or dates such as 2024-12-31."
        )
    return keys.rank(method="first").to_numpy()


def own_least_squares(support: Array, scales: Array) -> Array:
    """Coefficients from (tasks, k, columns) of support alone. Open slopes take the least norm."""
    centre = support.mean(axis=1, keepdims=True)
    centred = support - centre
    inverse = np.linalg.pinv(centred[..., 1:-1] / scales, rtol=1e-8)
    visible = np.abs(centred[..., 1:-1] / scales).max(axis=(1, 2), initial=0, keepdims=True) > 1e-8
    slopes = (visible * inverse @ centred[..., -1:])[..., 0] / scales
    return np.column_stack([centre[:, 0, -1] - np.sum(centre[:, 0, 1:-1] * slopes, axis=1), slopes])


def score(
    model: FittedModel, known: Array, unseen: Dataset, orders: Array, shots: list[int], level: float
) -> Iterator[pd.DataFrame]:
    """Yield each task's mean scores at each k."""
    scales = known[:, 1:-1].std(axis=0)
    pooled = own_least_squares(known[None], scales)[0]
    for split in splits(unseen.codes, orders, shots):
        support, query = unseen.values[split.support], unseen.values[split.query]
        episodes, k = split.support.shape
        adapted = Adaptation(model, unseen.values[split.support.ravel()], split.owners, episodes)
        design, y = query[:, :-1], query[:, -1]
        mean, variance, half_width = adapted.predict(design, split.episodes, level)
        alone = own_least_squares(support, scales)[split.episodes] if k else np.nan
        rows = {
            "model": (y - mean) ** 2,
            "forecast": variance,
            "pooled": (y - design @ pooled) ** 2,
            "per_task": (y - np.sum(design * alone, axis=1)) ** 2,
            "coverage": np.abs(y - mean) <= half_width,
            "rows": np.bincount(split.episodes)[split.episodes],
        }
        yield pd.DataFrame(rows).groupby(unseen.codes[split.query]).mean().assign(shots=k)
