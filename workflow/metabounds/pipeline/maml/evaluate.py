"""Score every run at one setting of n, k and the noise."""

import json
import logging
from pathlib import Path

from metabounds.maml.evaluation import risks
from metabounds.pipeline.maml.settings import Evaluation
from metabounds.pipeline.maml.trained import engine_of, null_if_diverged, trained_runs

logger = logging.getLogger(__name__)


def run(settings: Evaluation, *, models: list[Path], tests: list[Path], scores: Path) -> None:
    engines = {steps: engine_of(settings.adaptation, steps) for steps in settings.inner_steps}
    rows = []
    for run, model, tasks in trained_runs(models, tests):
        labels = {**settings.sizes, "noise_sd": settings.noise_sd, "run": run}
        for steps, engine in engines.items():
            found = risks(engine, model["weights"][-1], tasks, settings.noise_sd)
            rows.append({**labels, "steps": steps, **null_if_diverged(found)})
        logger.info("scored run %d", run)
    scores.write_text(json.dumps(rows), encoding="utf-8")
