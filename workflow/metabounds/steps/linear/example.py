"""The table of Figure 1: three source tasks, and the MAP and MLE fits of a novel one."""

import numpy as np
import pandas as pd

from metabounds.linear.model import HierarchicalModel
from metabounds.linear.polynomials import features
from metabounds.steps.job import Job
from metabounds.steps.tables import write_table
from metabounds.streams import stream

SOURCE_TASKS = 3


def run(job: Job) -> None:
    settings, grid = job.settings, np.linspace(-1, 1, 101)
    tau, noise_variance = settings["tau"], settings["noise_variance"]
    basis = features(grid, len(tau))
    sizes = [settings["source_points"]] * SOURCE_TASKS + [settings["novel_points"]]
    designs, responses, series = [], [], []
    for task, size in enumerate(sizes, start=1):
        rng = stream(settings["seed"], "example task", task)
        parameter, x = rng.normal(tau, np.sqrt(settings["task_variance"])), rng.uniform(-1, 1, size)
        designs.append(features(x, len(tau)))
        responses.append(rng.normal(designs[-1] @ parameter, np.sqrt(noise_variance)))
        series.append({"task": task, "series": "sample", "x": x, "y": responses[-1]})
        series.append({"task": task, "series": "truth", "x": grid, "y": basis @ parameter})

    model = HierarchicalModel(settings["task_variance"], noise_variance, noise_variance)
    posterior = model.posterior(designs[:-1], responses[:-1], designs[-1], responses[-1])
    sd = np.sqrt(np.sum((basis @ posterior.covariance) * basis, axis=1))
    novel = {"task": len(sizes), "x": grid}
    series.append({**novel, "series": "map", "y": basis @ posterior.mean, "sd": sd})
    series.append({**novel, "series": "mle", "y": basis @ model.mle(designs[-1], responses[-1])})
    write_table(pd.concat(map(pd.DataFrame, series)), job.outputs[0])
