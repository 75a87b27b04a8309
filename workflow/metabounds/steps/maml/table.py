"""The table of Figure 4."""

from metabounds.steps.job import Job
from metabounds.steps.maml.summary import SETTING, summarise
from metabounds.steps.tables import read_table, write_table


def run(job: Job) -> None:
    scores = read_table(job.inputs[0])
    table = summarise(scores[scores.steps == job.settings["steps"]], SETTING)
    write_table(table.sort_values(SETTING), job.outputs[0])
