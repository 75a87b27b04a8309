"""The data of one run of Section 6.2: its pool of training tasks, its batches, its test tasks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from metabounds.arguments import Array
from metabounds.families.sinusoids import Sinusoids
from metabounds.maml.points import Floats, NovelTasks, Points, epoch
from metabounds.streams import stream

Fresh = Literal["nothing", "points", "tasks"]


class Pool(NamedTuple):
    """Training tasks, with their support points followed by their query points."""

    parameters: Array
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Sampler:
    """How many tasks are drawn from a family, and how many points of each."""

    seed: int
    family: Sinusoids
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
            points = self.draw_points(tasks, count, rng)
            arrays += [*points, rng.standard_normal(points.x.shape, np.float32)]
        return NovelTasks(tasks, *arrays)

    def draw_points(self, tasks: Array, count: int, rng: np.random.Generator) -> Points:
        """Give each task inputs of its own."""
        x = self.family.draw_inputs(len(tasks) * count, rng).astype(np.float32)
        x = x.reshape(len(tasks), count, 1)
        return Points(x[..., 0], self.family.label(tasks, x).astype(np.float32))

    def batches(self, pool: Pool, run: int, size: int, fresh: Fresh) -> Iterator[Points]:
        """Go through the pool in a new order each epoch, redrawing what `fresh` names."""
        order_rng, fresh_rng = (stream(self.seed, use, run) for use in ("order", "fresh data"))
        while True:
            yield from epoch(Points(pool.x, pool.y), size, order_rng)
            if fresh == "tasks":
                pool = self._fill(self.family.draw_tasks(self.tasks, fresh_rng), fresh_rng)
            elif fresh == "points":
                pool = self._fill(pool.parameters, fresh_rng)

    def _fill(self, tasks: Array, rng: np.random.Generator) -> Pool:
        return Pool(tasks, *self.draw_points(tasks, self.support_points + self.query_points, rng))
