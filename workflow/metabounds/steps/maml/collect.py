"""Join JSON lists of rows into one table."""

import json

import pandas as pd

from metabounds.steps.job import Job
from metabounds.steps.tables import write_table


def run(job: Job) -> None:
    rows = [row for path in job.inputs for row in json.loads(path.read_bytes())]
    write_table(pd.DataFrame(rows), job.outputs[0])
