"""The least risk of any learner at one setting."""

import json
from pathlib import Path

from metabounds.families.optimum.bracket import bracket
from metabounds.pipeline.comparisons.settings import Optimum


def run(settings: Optimum, *, optimum: Path) -> None:
    risk = bracket(settings.family.build(), settings.k, settings.noise_sd, settings.seed)
    optimum.write_text(json.dumps(vars(risk)), encoding="utf-8")
