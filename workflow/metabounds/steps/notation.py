"""The table of notation, which is written by us and not computed."""

import shutil

from metabounds.project import ROOT
from metabounds.steps.job import Job


def run(job: Job) -> None:
    shutil.copyfile(ROOT / job.settings["resource"], job.outputs[0])
