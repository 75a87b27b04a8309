"""The audit: computed verdicts, beside our written reading of each proof."""

import pandas as pd

from metabounds.bounds.audit import information, matrices, regression
from metabounds.bounds.audit.verdicts import rows
from metabounds.project import ROOT
from metabounds.steps.job import Job
from metabounds.steps.tables import read_table, write_table
from metabounds.streams import stream


def run(job: Job) -> None:
    seed, cases = job.settings["seed"], job.settings["cases"]
    checks = [
        *information.checks(cases, stream(seed, "audit", "information")),
        *matrices.checks(cases, stream(seed, "audit", "matrices")),
        *regression.checks(cases, stream(seed, "audit", "regression")),
    ]
    proofs = read_table(ROOT / job.settings["resource"]).set_index("statement")
    verdicts = pd.DataFrame(rows(checks)).set_index("statement").loc[proofs.index]
    write_table(verdicts.join(proofs).reset_index(), job.outputs[0])
