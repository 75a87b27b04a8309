"""Fit a user's table: the model file, its coefficients, and each row's fit."""

from pathlib import Path

from metabounds import tasks
from metabounds.pipeline.datasets.settings import Fitting
from metabounds.pipeline.datasets.table import read
from metabounds.tasks.files.writing import write_user_table
from metabounds.tasks.model import coefficient_table
from metabounds.tasks.prediction.new_tasks import fitted_values


def run(settings: Fitting, *, data: Path, model: Path, coefficients: Path, fits: Path) -> None:
    table = read(settings, data)
    fitted = tasks.fit(table, **settings.model.keywords())
    fitted.save(model)
    write_user_table(coefficient_table(fitted), coefficients)
    write_user_table(fitted_values(fitted, table), fits)
