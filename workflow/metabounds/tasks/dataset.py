"""A user's DataFrame as arrays, with its incomplete rows counted."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metabounds.arguments import Array
from metabounds.linear.compression import CompressedTasks
from metabounds.tasks.files.names import as_text, find_column, listed, tidy
from metabounds.tasks.files.numerals import to_numbers
from metabounds.tasks.spec import ModelSpec

INTERCEPT = "intercept"
MOST_ROWS, MOST_CELLS = 5_000_000, 50_000_000

Codes = NDArray[np.intp]


class DataWarning(UserWarning):
    """Something about the data that the result alone does not show."""


def warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=3)


@dataclass(frozen=True)
class Columns:
    """The intercept and the features vary by task. Shared columns have one coefficient."""

    task: str
    response: str
    features: tuple[str, ...]
    shared: tuple[str, ...]

    @classmethod
    def of(cls, spec: ModelSpec) -> Self:
        groups = (tuple(map(tidy, names)) for names in (spec.features, spec.shared))
        return cls(tidy(spec.task), tidy(spec.response), *groups)

    def __post_init__(self) -> None:
        if INTERCEPT in self.inputs:
            raise ValueError(
                f"The model adds its own {INTERCEPT}. Leave out or rename that column."
            )
        names = [self.task, *self.numbers]
        if twice := [name for place, name in enumerate(names) if name in names[:place]]:
            raise ValueError(f"Column {twice[0]!r} is named twice. Give each column one role.")

    @property
    def inputs(self) -> list[str]:
        return [*self.features, *self.shared]

    @property
    def numbers(self) -> list[str]:
        return [*self.inputs, self.response]

    @property
    def coefficients(self) -> list[str]:
        return [INTERCEPT, *self.inputs]

    @property
    def varying(self) -> list[str]:
        return [INTERCEPT, *self.features]


def column(frame: pd.DataFrame, name: str) -> pd.Series:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"Give a DataFrame, as from read_table, not a {type(frame).__name__}.")
    return frame.iloc[:, find_column(list(frame.columns), name)]


def task_codes(labels: pd.Series) -> tuple[Codes, pd.Index]:
    """Number the tasks as they first appear. A missing name gets -1."""
    codes, names = pd.factorize(labels)
    tidied = [as_text(name) or None for name in names.tolist()]
    merged, names = pd.factorize(pd.Index(tidied, dtype=object))
    return np.append(merged, -1)[codes], names


@dataclass(frozen=True)
class Dataset:
    """The complete rows. `values` has a column of ones, the inputs, and any response."""

    values: Array
    codes: Codes
    names: pd.Index
    positions: Codes  # of these rows in the frame

    @classmethod
    def of(cls, frame: pd.DataFrame, labels: pd.Series, numbers: Sequence[str], role: str) -> Self:
        if len(frame) > MOST_ROWS or len(frame) * (len(numbers) + 1) > MOST_CELLS:
            raise ValueError(f"The limit is {MOST_ROWS:,} rows, and {MOST_CELLS:,} numbers.")
        values = np.ones((len(frame), 1 + len(numbers)))
        for place, name in enumerate(numbers, start=1):
            values[:, place] = to_numbers(column(frame, name), name)
        codes, names = task_codes(labels)
        complete = (codes >= 0) & ~np.isnan(values.sum(axis=1))
        if not complete.all():
            warn(
                f"Left out {np.sum(~complete):,} of {len(frame):,} {role} rows with missing "
                f"values: row {listed(frame.index[~complete].tolist())}."
            )
        return cls(values, codes, names, np.arange(len(frame))).select(complete)

    def select(self, rows: Any) -> Self:
        codes, kept = pd.factorize(self.codes[rows])
        return type(self)(self.values[rows], codes, self.names[kept], self.positions[rows])


def compress(values: Array, codes: Codes, tasks: int) -> Array:
    """Each task's triangular factor of `values`: its sufficient statistic."""
    if tasks * values.shape[1] ** 2 > MOST_CELLS:
        raise ValueError(f"The limit on tasks times (columns + 1) squared is {MOST_CELLS:,}.")
    ordered, sizes = values[np.argsort(codes, kind="stable")], np.bincount(codes, minlength=tasks)
    spans = zip(np.cumsum(sizes).tolist(), sizes.tolist(), strict=True)
    return CompressedTasks([ordered[end - size : end] for end, size in spans]).roots
