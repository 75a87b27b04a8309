"""Score every run at one setting of n, k and the noise."""

import json
import logging
import math

from metabounds.maml.evaluation import risks
from metabounds.steps.job import Job
from metabounds.steps.maml.trained import engine_of, trained_runs

logger = logging.getLogger(__name__)


def run(job: Job) -> None:
    noise_sd, rows = job.settings["noise_sd"], []
    engines = {steps: engine_of(job, steps=steps) for steps in job.settings["steps"]}
    for run, model, tasks in trained_runs(job):
        labels = {**job.settings["labels"], "noise_sd": noise_sd, "run": run}
        for steps, engine in engines.items():
            scores = risks(engine, model["weights"][-1], tasks, noise_sd)
            finite = {name: score for name, score in scores.items() if math.isfinite(score)}
            rows.append({**labels, "steps": steps, **dict.fromkeys(scores), **finite})
        logger.info("scored run %d", run)
    job.outputs[0].write_text(json.dumps(rows), encoding="utf-8")
