"""MAML and ordinary pre-training, before and after adaptation, at the settings of both."""

import pandas as pd

from metabounds.steps.job import Job
from metabounds.steps.maml.summary import SETTING, summarise
from metabounds.steps.tables import read_table, write_table


def run(job: Job) -> None:
    maml, pretraining = map(read_table, job.inputs)
    maml = maml.merge(pretraining[SETTING].drop_duplicates())
    scores = pd.concat([maml.assign(method="MAML"), pretraining.assign(method="pre-training")])
    write_table(summarise(scores, ["method", "steps", *SETTING]), job.outputs[0])
