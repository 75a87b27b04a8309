"""The outer loop: Adam on an engine's meta-gradient, for a block of independent runs."""

import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metabounds.maml.engine import Engine
from metabounds.maml.points import Floats, Points

CHECKPOINTS = 10

logger = logging.getLogger(__name__)


class Adam:
    """Kingma and Ba's update, with the defaults of torch.optim.Adam."""

    FIRST_DECAY, SECOND_DECAY, EPSILON = 0.9, 0.999, 1e-8

    def __init__(self, weights: Floats, learning_rate: float) -> None:
        self.learning_rate, self.steps = learning_rate, 0
        self.first, self.second = np.zeros_like(weights), np.zeros_like(weights)

    def update(self, gradient: Floats) -> Floats:
        self.steps += 1
        self.first += (1 - self.FIRST_DECAY) * (gradient - self.first)
        self.second += (1 - self.SECOND_DECAY) * (gradient * gradient - self.second)
        rate = self.learning_rate / (1 - self.FIRST_DECAY**self.steps)
        spread = np.sqrt(self.second / (1 - self.SECOND_DECAY**self.steps))
        return -rate * self.first / (spread + self.EPSILON)


class Trained(NamedTuple):
    """The history of a block of runs. From its divergence on, a run's weights are NaN."""

    steps: NDArray[np.int64]  # (checkpoints,), from 0 to the last step
    weights: Floats  # (runs, checkpoints, size)
    losses: Floats  # (runs, last step)


@np.errstate(over="ignore", invalid="ignore")
def train(
    engine: Engine,
    weights: Floats,
    batches: Sequence[Iterator[Points]],
    support_points: int,
    steps: int,
    learning_rate: float,
) -> Trained:
    """Train each row of `weights` on its own batches, whose first points are the support."""
    checkpoints = np.unique(np.arange(CHECKPOINTS + 1) * steps // CHECKPOINTS)
    adam, history = Adam(weights, learning_rate), [weights]
    losses = np.empty((len(weights), steps), weights.dtype)
    for step in range(steps):
        x, y = map(np.array, zip(*map(next, batches), strict=True))
        support = Points(x[:, :, :support_points], y[..., :support_points])
        query = Points(x[:, :, support_points:], y[..., support_points:])
        losses[:, step], gradient = engine.meta_gradient(weights, support, query)
        weights = weights + adam.update(gradient)
        # An overflow in Adam's second moment would freeze a run, and pass for convergence.
        weights[~np.isfinite(losses[:, step] + adam.second.max(axis=1))] = np.nan
        if step + 1 == checkpoints[len(history)]:
            history.append(weights)
            logger.info("step %d of %d, loss %.4g", step + 1, steps, losses[:, step].mean())
    return Trained(checkpoints, np.stack(history, axis=1), losses)
