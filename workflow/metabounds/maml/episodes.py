"""The data of one run: its pool of training tasks, its batches, and its test tasks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from metabounds.maml.sinusoids import Floats, Points, Sinusoids, TaskFamily
from metabounds.streams import stream


class Pool(NamedTuple):
    """Training tasks, with their support points followed by their query points."""

    amplitude: NDArray[np.float64]
    phase: NDArray[np.float64]
    x: Floats
    y: Floats


class NovelTasks(NamedTuple):
    """Test tasks with clean labels, and the standard normal noise that every level scales."""

    amplitude: NDArray[np.float64]
    phase: NDArray[np.float64]
    support_x: Floats
    support_y: Floats
    support_noise: Floats
    query_x: Floats
    query_y: Floats
    query_noise: Floats

    def support(self, noise_sd: float) -> Points:
        return Points(self.support_x, self.support_y + np.float32(noise_sd) * self.support_noise)


@dataclass(frozen=True)
class Design:
    """How many tasks are drawn from a family, and how many points of each."""

    seed: int
    family: TaskFamily
    tasks: int
    support_points: int
    query_points: int

    def draw_pool(self, run: int) -> Pool:
        # The tasks do not depend on n, so a run's curves for different n are paired.
        tasks = self.family.draw_tasks(self.tasks, stream(self.seed, "training tasks", run))
        return self._fill(tasks, stream(self.seed, "training points", run, self.support_points))

    def draw_novel_tasks(self, run: int) -> NovelTasks:
        tasks = self.family.draw_tasks(self.tasks, stream(self.seed, "test tasks", run))
        arrays = []
        for role, count in ("support", self.support_points), ("query", self.query_points):
            rng = stream(self.seed, "test points", role, run, count)
            points = self.family.draw_points(tasks, count, rng)
            arrays += [*points, rng.standard_normal(points.x.shape, np.float32)]
        return NovelTasks(tasks.amplitude, tasks.phase, *arrays)

    def batches(
        self, pool: Pool, run: int, size: int, fresh: Literal["nothing", "points", "tasks"]
    ) -> Iterator[Points]:
        """Go through the pool in a new order each epoch, redrawing what `fresh` names."""
        order_rng, fresh_rng = (stream(self.seed, use, run) for use in ("order", "fresh data"))
        tasks = Sinusoids(pool.amplitude, pool.phase)
        while True:
            order = order_rng.permutation(self.tasks)
            for first in range(0, self.tasks, size):
                chosen = order[first : first + size]
                yield Points(pool.x[chosen], pool.y[chosen])
            if fresh == "tasks":
                tasks = self.family.draw_tasks(self.tasks, fresh_rng)
            if fresh != "nothing":
                pool = self._fill(tasks, fresh_rng)

    def _fill(self, tasks: Sinusoids, rng: np.random.Generator) -> Pool:
        points = self.family.draw_points(tasks, self.support_points + self.query_points, rng)
        return Pool(*tasks, *points)
