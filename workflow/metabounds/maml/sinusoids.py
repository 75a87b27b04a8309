"""Regression tasks y = amplitude * sin(x - phase)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Points(NamedTuple):
    """Inputs and labels of one shape, with the points of a task on the last axis."""

    x: Floats
    y: Floats


class Sinusoids(NamedTuple):
    """One amplitude and one phase for each task."""

    amplitude: NDArray[np.float64]
    phase: NDArray[np.float64]

    def label(self, x: Floats) -> Points:
        y = self.amplitude[..., None] * np.sin(x - self.phase[..., None])
        return Points(x, y.astype(np.float32))


@dataclass(frozen=True)
class TaskFamily:
    """The intervals from which tasks and their inputs are drawn uniformly."""

    amplitude: Sequence[float]
    phase: Sequence[float]
    inputs: Sequence[float]

    def draw_tasks(self, count: int, rng: np.random.Generator) -> Sinusoids:
        amplitude = rng.uniform(self.amplitude[0], self.amplitude[1], count)
        return Sinusoids(amplitude, rng.uniform(self.phase[0], self.phase[1], count))

    def draw_points(self, tasks: Sinusoids, count: int, rng: np.random.Generator) -> Points:
        x = rng.uniform(self.inputs[0], self.inputs[1], (len(tasks.phase), count))
        return tasks.label(x.astype(np.float32))
