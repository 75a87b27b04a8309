"""Plan from a fitted model."""

from metabounds import tasks
from metabounds.steps.job import Job
from metabounds.steps.tables import write_table


def run(job: Job) -> None:
    result = tasks.plan(tasks.FittedModel.load(job.inputs[0]), **job.settings)
    write_table(result.forecasts, job.outputs[0])
    job.outputs[1].write_text(result.advice + "\n", encoding="utf-8")
