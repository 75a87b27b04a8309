"""Grunfeld's investment data (public domain), as recreated by Kleiber and Zeileis 2008."""

from statsmodels.datasets import grunfeld

from metabounds.steps.job import Job
from metabounds.steps.tables import write_table


def run(job: Job) -> None:
    table = grunfeld.load_pandas().data
    write_table(table[["firm", "year", "value", "capital", "invest"]], job.outputs[0])
