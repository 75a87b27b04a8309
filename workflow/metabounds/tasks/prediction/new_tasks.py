"""Coefficients and predictions for tasks that the model has not seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metabounds.tasks.dataset import Dataset, column, warn
from metabounds.tasks.files.names import as_text, has_column, listed
from metabounds.tasks.fitting.estimation import read_dataset
from metabounds.tasks.model import FittedModel
from metabounds.tasks.prediction.adaptation import Adaptation, checked_level

FALSE_ALARM_RATE = 0.01  # over all tasks of a call together
UNNAMED = "new task"


@dataclass(frozen=True)
class Prediction:
    """`rows` follows the query's index. Its intervals are for a new response, noise included."""

    rows: pd.DataFrame  # task, prediction, lower, upper
    coefficients: pd.DataFrame  # task, coefficient, estimate, lower, upper
    tasks: pd.DataFrame  # task, shots, p_value, unusual


def task_labels(task: str, *frames: pd.DataFrame) -> list[pd.Series]:
    """A table without the task column is about the one task that the other names."""
    given = [column(f, task) if has_column(list(f.columns), task) else None for f in frames]
    names = {
        as_text(name) for labels in given if labels is not None for name in labels.dropna().unique()
    } - {""}
    filled = []
    for frame, labels in zip(frames, given, strict=True):
        if labels is None and len(frame) and len(names) > 1:
            raise ValueError(
                f"With several tasks, support and query both need the column {task!r}."
            )
        only = next(iter(names), UNNAMED)
        filled.append(pd.Series(only, frame.index) if labels is None else labels)
    return filled


def predict(
    model: FittedModel, support: pd.DataFrame | None, query: pd.DataFrame, *, level: float = 0.9
) -> Prediction:
    """Adapt to each task's `support` rows, of which there may be none, and predict `query`.

    A task that does not look like the fitted ones raises a `DataWarning`.
    """
    columns, level = model.columns, checked_level(level)
    support = pd.DataFrame(columns=columns.numbers) if support is None else support
    support_labels, query_labels = task_labels(columns.task, support, query)
    seen = Dataset.of(support, support_labels, columns.numbers, "support")
    asked = Dataset.of(query, query_labels, columns.inputs, "query")
    if not len(asked.names):
        raise ValueError("The query has no complete row, so there is nothing to predict.")
    unsupported = asked.names.difference(seen.names, sort=False)
    if len(unsupported) and len(unasked := seen.names.difference(asked.names, sort=False)):
        warn(
            f"The query's task {listed(unsupported.tolist())} has no support, while the "
            f"support's {listed(unasked.tolist())} is never asked for. Check the spelling."
        )
    names = seen.names.append(unsupported)
    adapted = Adaptation(model, seen.values, seen.codes, len(names))

    codes = names.get_indexer(asked.names)[asked.codes]
    mean, _, half_width = adapted.predict(asked.values, codes, level)
    rows = pd.DataFrame(with_interval("prediction", mean, half_width), asked.positions)
    rows = rows.reindex(range(len(query))).set_axis(query.index)
    rows.insert(0, "task", query_labels.to_numpy())

    given = {
        as_text(name): name for part in (support_labels, query_labels) for name in part.unique()
    }
    names = pd.Index([given[name] for name in names])  # as the caller wrote them
    estimates = adapted.means.ravel(), adapted.coefficient_half_widths(level).ravel()
    pairs = pd.MultiIndex.from_product([names, columns.coefficients], names=["task", "coefficient"])
    coefficients = pd.DataFrame(with_interval("estimate", *estimates), pairs).reset_index()

    tasks = pd.DataFrame({"task": names, "shots": adapted.shots, "p_value": adapted.p_values()})
    tasks["unusual"] = tasks.p_value < FALSE_ALARM_RATE / max(len(seen.names), 1)
    if tasks.unusual.any():
        warn(
            f"Task {listed(tasks.task[tasks.unusual].tolist())} does not look like the fitted "
            "tasks, so do not trust its intervals. Check its units, or refit with it."
        )
    return Prediction(rows, coefficients, tasks)


def with_interval(name: str, centre: np.ndarray, half_width: np.ndarray) -> dict[str, np.ndarray]:
    return {name: centre, "lower": centre - half_width, "upper": centre + half_width}


def fitted_values(model: FittedModel, data: pd.DataFrame) -> pd.DataFrame:
    """Each row of the model's own data, with its task's fit and the fit of the mean task.

    `x` is the one input, if there is just one.
    """
    own = read_dataset(data, model.columns)
    # These rows already shaped the mean, and must not move it a second time.
    adapted = Adaptation(model, own.values, own.codes, len(own.names), mean_is_known=True)
    design = own.values[:, :-1]
    return pd.DataFrame(
        {
            "task": own.names[own.codes],
            "row": data.index[own.positions],
            "x": design[:, 1] if design.shape[1] == 2 else np.nan,
            "observed": own.values[:, -1],
            "task_fit": np.sum(design * adapted.means[own.codes], axis=1),
            "mean_fit": design @ model._mean,
        }
    )
