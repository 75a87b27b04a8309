"""Backtest a user's table."""

from metabounds import tasks
from metabounds.steps.job import Job
from metabounds.steps.tables import write_table
from metabounds.steps.tasks.table import read


def run(job: Job) -> None:
    options = {name: job.settings[name] for name in ("shots", "order", "level", "seed")}
    table = read(job, *filter(None, [options["order"]]))
    result = tasks.backtest(table, **job.settings["model"], **options)
    write_table(result.table, job.outputs[0])
    job.outputs[1].write_text("\n".join(result.findings) + "\n", encoding="utf-8")
