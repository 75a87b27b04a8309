"""Fit a user's table: the model file, its coefficients, and each row's fit."""

from metabounds import tasks
from metabounds.steps.job import Job
from metabounds.steps.tasks.table import read
from metabounds.tasks.files.writing import write_user_table
from metabounds.tasks.model import coefficient_table
from metabounds.tasks.prediction.new_tasks import fitted_values


def run(job: Job) -> None:
    table = read(job)
    model = tasks.fit(table, **job.settings["model"])
    model.save(job.outputs[0])
    write_user_table(coefficient_table(model), job.outputs[1])
    write_user_table(fitted_values(model, table), job.outputs[2])
