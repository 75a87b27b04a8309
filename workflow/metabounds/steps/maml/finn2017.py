"""Our run of the sinusoid benchmark of Finn et al., beside their Table 2."""

from metabounds.project import ROOT
from metabounds.steps.job import Job
from metabounds.steps.maml.summary import SETTING, summarise
from metabounds.steps.tables import read_table, write_table


def run(job: Job) -> None:
    ours = summarise(read_table(job.inputs[0]), [*SETTING, "steps"]).rename(columns={"risk": "mse"})
    table = read_table(ROOT / job.settings["resource"]).merge(ours, on=["k", "steps"])
    columns = ["k", "steps", "published", "mse", "standard_error", "runs", "diverged_runs"]
    write_table(table[columns].assign(ratio=table.mse / table.published), job.outputs[0])
