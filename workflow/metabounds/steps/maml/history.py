"""Score every checkpoint of every run on noiseless novel tasks."""

import json
import math

from metabounds.maml.evaluation import risks
from metabounds.steps.job import Job
from metabounds.steps.maml.trained import engine_of, trained_runs


def run(job: Job) -> None:
    engine, rows = engine_of(job), []
    for run, model, tasks in trained_runs(job):
        previous = 0
        for step, weights in zip(model["steps"].tolist(), model["weights"], strict=True):
            scores = {
                # The mean since the last checkpoint, or at step 0 the first batch's loss.
                "training_loss": float(model["losses"][previous : max(step, 1)].mean()),
                "risk": risks(engine, weights, tasks, noise_sd=0)["risk"],
            }
            finite = {name: score for name, score in scores.items() if math.isfinite(score)}
            labels = {**job.settings["labels"], "run": run, "step": step}
            rows.append({**labels, **dict.fromkeys(scores), **finite})
            previous = step
    job.outputs[0].write_text(json.dumps(rows), encoding="utf-8")
