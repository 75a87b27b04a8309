"""Say what moved against the reference, and fail if it moved too far."""

import json

import pandas as pd

from metabounds.project import ROOT
from metabounds.steps.job import Job
from metabounds.steps.reference.comparisons import (
    compare_first_run,
    compare_settings,
    compare_table,
)
from metabounds.steps.reference.refresh import FOLDERS
from metabounds.steps.tables import read_table


def run(job: Job) -> None:
    own = FOLDERS[".csv"]
    folder = own if own.is_dir() else ROOT / own
    recorded = json.loads((folder / "settings.json").read_bytes())
    differences = list(compare_settings(recorded, job.settings["config"]))
    for path in job.inputs:
        if path.suffix == ".csv":
            differences += compare_table(
                path.stem, read_table(folder / path.name), read_table(path)
            )
        else:
            history = pd.DataFrame(json.loads(path.read_bytes()))
            differences += compare_first_run(read_table(folder / "maml_learning.csv"), history)

    moved = [difference for difference in differences if difference.detail != "unchanged"]
    for what, detail, passed in moved:
        print("within tolerance" if passed else "TOO FAR", f"{what}: {detail}", sep="  ")
    print(f"Of {len(differences)} settings and columns, {len(moved)} differ from {folder}.")
    if failed := sum(not difference.passed for difference in moved):
        raise ValueError(
            f"{failed} of them moved too far. If that is intended, run `snakemake reference`."
        )
