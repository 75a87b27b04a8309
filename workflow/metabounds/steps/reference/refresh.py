"""Copy tables and pictures into the reference, with the settings that made them."""

import json
import shutil
from pathlib import Path

from metabounds.files import replacing
from metabounds.steps.job import Job

FOLDERS = {".csv": Path("results/reference"), ".png": Path("figures/reference")}


def run(job: Job) -> None:
    for path in job.inputs:
        FOLDERS[path.suffix].mkdir(parents=True, exist_ok=True)
        with replacing(FOLDERS[path.suffix] / path.name) as draft:
            shutil.copyfile(path, draft)
    with replacing(FOLDERS[".csv"] / "settings.json") as draft:
        draft.write_text(json.dumps(job.settings["config"], indent=1) + "\n", encoding="utf-8")
