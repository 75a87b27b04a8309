"""The error of trained weights on novel tasks."""

import numpy as np

from metabounds.maml.engine import Engine
from metabounds.maml.points import Floats, NovelTasks, Points


def adapted_predictions(engine: Engine, weights: Floats, support: Points, inputs: Floats) -> Floats:
    """`Engine.predict` for a single run."""
    one_run = Points(support.x[None], support.y[None])
    return engine.predict(weights[None], one_run, inputs[None])[0]


def risks(engine: Engine, weights: Floats, tasks: NovelTasks, noise_sd: float) -> dict[str, float]:
    """The mean squared error against noisy labels, and against the function itself.

    Both are NaN if training or adaptation diverged.
    """
    predictions = adapted_predictions(engine, weights, tasks.support(noise_sd), tasks.query_x)
    errors = np.where(np.isfinite(predictions), predictions, np.nan).astype(float) - tasks.query_y
    return {
        "risk": float(np.mean((errors - noise_sd * tasks.query_noise) ** 2)),
        "excess_risk": float(np.mean(errors**2)),
    }
