"""The risk under each reading of what the paper leaves unstated, beside the published floor."""

import pandas as pd

from metabounds.project import ROOT
from metabounds.steps.job import Job
from metabounds.steps.maml.summary import SETTING, summarise
from metabounds.steps.tables import read_table, write_table

NEGLIGIBLE_NOISE_SD = 0.01


def run(job: Job) -> None:
    variants = zip(job.settings["variants"], map(read_table, job.inputs), strict=True)
    scores = pd.concat(
        rows[rows.steps == steps].assign(variant=name) for (name, steps), rows in variants
    )
    table = summarise(scores, ["variant", *SETTING])

    published = read_table(ROOT / job.settings["resource"])
    flat = published[(published.figure == "4") & (published.x <= NEGLIGIBLE_NOISE_SD)]
    curves = [f"M{row.M}_n{row.n}_k{row.k}" for row in table.itertuples()]
    table["published_floor"] = flat.groupby("curve").risk.mean().reindex(curves).to_numpy()
    write_table(table.assign(ratio=table.risk / table.published_floor), job.outputs[0])
