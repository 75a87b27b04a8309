"""A fitted model, and its file."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from metabounds.arguments import Array
from metabounds.tasks.dataset import Columns
from metabounds.tasks.files.model_file import ModelFile, read_model_file
from metabounds.tasks.files.writing import saving
from metabounds.tasks.spec import Covariance, Method

PLAIN_FIELDS = (
    *("covariance", "method", "tasks", "rows", "dropped_rows"),
    *("deviance", "singular", "noise_variance"),
)


@dataclass(frozen=True, kw_only=True, eq=False)
class FittedModel:
    """Made by `fit` or `load`. `singular` says that tasks do not vary in some direction."""

    columns: Columns
    covariance: Covariance
    method: Method
    tasks: int
    rows: int
    dropped_rows: int
    deviance: float
    singular: bool
    noise_variance: float
    # Covariances are kept as factors F, meaning F F', which hold twice the digits.
    _mean: Array = field(repr=False)
    _mean_factor: Array = field(repr=False)
    _task_factor: Array = field(repr=False)
    _input_sample: list[Array] = field(repr=False)

    @property
    def mean(self) -> pd.Series:
        """The mean coefficients over the tasks, by name."""
        return pd.Series(self._mean, self.columns.coefficients, name="mean")

    @property
    def mean_standard_error(self) -> pd.Series:
        errors = np.linalg.norm(self._mean_factor, axis=1)
        return pd.Series(errors, self.columns.coefficients, name="standard_error")

    @property
    def task_covariance(self) -> pd.DataFrame:
        """How the intercept and the features' coefficients vary between tasks."""
        names = self.columns.varying
        return pd.DataFrame(self._task_factor @ self._task_factor.T, names, names)

    def save(self, path: str | PathLike[str]) -> None:
        with saving(Path(path)) as draft:
            draft.write_text(stored(self).model_dump_json() + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        file = read_model_file(Path(path))
        columns = Columns.of(file)
        return cls(
            columns=columns,
            **{name: getattr(file, name) for name in PLAIN_FIELDS},
            _mean=np.array([file.mean[name] for name in columns.coefficients]),
            _mean_factor=np.array(file.mean_factor),
            _task_factor=np.array(file.task_factor),
            _input_sample=list(map(np.array, file.input_sample)),
        )


def stored(model: FittedModel) -> ModelFile:
    return ModelFile(
        format_version=1,
        **vars(model.columns),
        **{name: getattr(model, name) for name in PLAIN_FIELDS},
        mean=model.mean.to_dict(),
        mean_factor=model._mean_factor.tolist(),
        task_factor=model._task_factor.tolist(),
        input_sample=[inputs.tolist() for inputs in model._input_sample],
    )


def coefficient_table(model: FittedModel) -> pd.DataFrame:
    spreads = pd.Series(
        np.diag(model.task_covariance) ** 0.5, model.columns.varying, name="task_sd"
    )
    table = pd.concat([model.mean, model.mean_standard_error, spreads], axis=1)
    return table.rename_axis("coefficient").reset_index()
