"""A user's DataFrame as arrays, with its incomplete rows counted."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metabounds.arguments import Array
from metabounds.tasks.columns import Columns, column
from metabounds.tasks.files.limits import MOST_CELLS
from metabounds.tasks.files.names import as_text, listed
from metabounds.tasks.files.notices import DataWarning as DataWarning
from metabounds.tasks.files.notices import warn as warn
from metabounds.tasks.files.order import order_keys
from metabounds.tasks.files.task_column import task_column
from metabounds.tasks.files.task_names import check_names
from metabounds.tasks.files.totals import check_totals
from metabounds.tasks.spec import ModelSpec

Codes = NDArray[np.intp]
Flags = NDArray[np.bool_]
BATCH = 100_000  # numbers; so few stay in the processor's cache


def require_frame(frame: pd.DataFrame) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"Give a DataFrame, as from read_table, not a {type(frame).__name__}.")


def labels_of(frame: pd.DataFrame, name: str) -> pd.Series:
    """A column, or else the level of the index that has this name."""
    labels = task_column(frame, name)
    return column(frame, name) if labels is None else labels


def task_codes(labels: pd.Series) -> tuple[Codes, pd.Index]:
    """Number the tasks as they first appear. A missing name gets -1."""
    codes, names = pd.factorize(labels)
    if labels.dtype.kind in "iu":  # whole numbers have one spelling each
        return codes, pd.Index(list(map(str, names.tolist())), dtype=object)
    tidied = [as_text(name) or None for name in names.tolist()]
    merged, names = pd.factorize(pd.Index(tidied, dtype=object))
    return np.append(merged, -1)[codes], names


@dataclass(frozen=True)
class Dataset:
    """The complete rows. `values` has the design, and then any response on the model's scale."""

    values: Array
    codes: Codes
    names: pd.Index
    positions: Codes  # of these rows in the frame

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        labels: pd.Series,
        columns: Columns,
        role: str,
        with_response: bool,
    ) -> Self:
        values = columns.code(frame, with_response)
        dataset = cls(values, *task_codes(labels), np.arange(len(frame)))
        complete = (dataset.codes >= 0) & ~np.isnan(np.einsum("ij->i", values))
        if not complete.all():
            warn(
                f"Left out {np.sum(~complete):,} of {len(frame):,} {role} rows with missing "
                f"values: row {listed(frame.index[~complete].tolist())}."
            )
            dataset = dataset.select(complete)
        if labels.dtype.kind not in "iu":
            check_names(dataset.names)
        if with_response:
            response = columns.transform.inverse(dataset.values[:, -1])
            check_totals(dataset.names, dataset.codes, response, frame.index[dataset.positions])
        return dataset

    def select(self, rows: Any) -> Self:
        codes, kept = pd.factorize(self.codes[rows])
        return type(self)(self.values[rows], codes, self.names[kept], self.positions[rows])

    def ranks(self, frame: pd.DataFrame, order: str | None) -> Array | None:
        """The place of each row by the frame's column `order`."""
        if order is None:
            return None
        return order_keys(labels_of(frame, order).iloc[self.positions], order)


def wanted_columns(*specs: ModelSpec) -> dict[str, Any]:
    """The arguments with which `read_table` gets the columns of these models."""
    wanted: dict[str, list[str]] = {}
    for spec in specs:
        if spec.formula is None:
            columns = Columns.of(spec)
            own = columns.reading(with_response=True) | {"text": [columns.task]}
        else:
            from metabounds.tasks.formula.learning import reading  # formulaic is slow to import

            own = reading(spec.formula)
        for kind, names in own.items():
            wanted[kind] = list(dict.fromkeys([*wanted.get(kind, []), *names]))
    return wanted


def learn_columns(data: pd.DataFrame, spec: ModelSpec) -> Columns:
    require_frame(data)
    if spec.formula is None:
        return Columns.of(spec)
    from metabounds.tasks.formula.learning import learn
    from metabounds.tasks.formula.notation import parse

    named = task_codes(labels_of(data, parse(spec.formula).task))[0] >= 0
    return learn(spec.formula, data if named.all() else data[named])


def read_dataset(data: pd.DataFrame, columns: Columns) -> Dataset:
    return Dataset.of(data, labels_of(data, columns.task), columns, "data", with_response=True)


def compress(values: Array, codes: Codes, tasks: int, centre: Array | float = 0) -> Array:
    """Each task's triangular factor of `values - centre`: its sufficient statistic."""
    width = values.shape[1]
    if tasks * width**2 > MOST_CELLS:
        raise ValueError(f"The limit on tasks times (columns + 1) squared is {MOST_CELLS:,}.")
    rows, sizes = np.argsort(codes, kind="stable"), np.bincount(codes, minlength=tasks)
    starts, roots = np.cumsum(sizes) - sizes, np.zeros((tasks, width, width))
    for size in np.unique(sizes[sizes > 0]):
        alike = np.flatnonzero(sizes == size)
        for batch in np.array_split(alike, min(len(alike), 1 + len(alike) * size * width // BATCH)):
            block = values.take(rows[starts[batch, None] + np.arange(size)], axis=0)
            roots[batch, :size] = np.linalg.qr(block - centre, mode="r")
    return roots
