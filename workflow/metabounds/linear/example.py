"""Figure 1's simulation: three source tasks, and the MAP and MLE fits of a novel one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from metabounds.linear.model import HierarchicalModel
from metabounds.linear.polynomials import features
from metabounds.streams import stream

SOURCE_TASKS = 3


def example_fits(
    model: HierarchicalModel, tau: Sequence[float], n: int, k: int, seed: int
) -> pd.DataFrame:
    grid = np.linspace(-1, 1, 101)
    basis = features(grid, len(tau))
    tasks = [(n, model.source_noise_variance)] * SOURCE_TASKS + [(k, model.novel_noise_variance)]
    designs, responses, series = [], [], []
    for task, (size, noise_variance) in enumerate(tasks, start=1):
        rng = stream(seed, "example task", task)
        parameter, x = rng.normal(tau, np.sqrt(model.task_variance)), rng.uniform(-1, 1, size)
        designs.append(features(x, len(tau)))
        responses.append(rng.normal(designs[-1] @ parameter, np.sqrt(noise_variance)))
        series.append({"task": task, "series": "sample", "x": x, "y": responses[-1]})
        series.append({"task": task, "series": "truth", "x": grid, "y": basis @ parameter})

    posterior = model.posterior(designs[:-1], responses[:-1], designs[-1], responses[-1])
    sd = np.sqrt(np.sum((basis @ posterior.covariance) * basis, axis=1))
    novel = {"task": len(tasks), "x": grid}
    series.append({**novel, "series": "map", "y": basis @ posterior.mean, "sd": sd})
    series.append({**novel, "series": "mle", "y": basis @ model.mle(designs[-1], responses[-1])})
    return pd.concat(map(pd.DataFrame, series))
