"""The first run's fits to its first novel tasks, before and after adaptation."""

import numpy as np
import pandas as pd

from metabounds.maml.evaluation import adapted_predictions
from metabounds.maml.sinusoids import Sinusoids
from metabounds.steps.job import Job
from metabounds.steps.maml.trained import engine_of, trained_runs
from metabounds.steps.tables import write_table

SHOWN_TASKS = 3


def run(job: Job) -> None:
    _, model, tasks = next(trained_runs(job))
    support = tasks.support(noise_sd=0)
    grid = np.linspace(support.x.min(), support.x.max(), 101, dtype=np.float32)
    inputs = np.tile(grid, (len(support.x), 1))
    curves = {"truth": Sinusoids(tasks.amplitude, tasks.phase).label(inputs).y}
    for name, engine in ("before", engine_of(job, steps=0)), ("after", engine_of(job)):
        curves[name] = adapted_predictions(engine, model["weights"][-1], support, inputs)
    frames = (
        pd.DataFrame({"task": task, "x": grid, **{name: y[task] for name, y in curves.items()}})
        for task in range(min(SHOWN_TASKS, len(inputs)))
    )
    write_table(pd.concat(frames), job.outputs[0])
