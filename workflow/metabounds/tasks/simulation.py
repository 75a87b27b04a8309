"""Tables drawn from a known model, for checks and benchmarks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metabounds.arguments import Array


@dataclass(frozen=True)
class Population:
    """Standard normal features x1, x2, ..., mean coefficients of 1, and unit noise in y."""

    task_factor: Array

    @property
    def features(self) -> list[str]:
        return [f"x{index}" for index in range(1, len(self.task_factor))]

    def draw(self, tasks: int, points: int, rng: np.random.Generator) -> pd.DataFrame:
        size = len(self.task_factor)
        coefficients = 1 + rng.standard_normal((tasks, size)) @ self.task_factor.T
        design = rng.standard_normal((tasks, points, size))
        design[..., 0] = 1
        y = rng.normal(design @ coefficients[..., None]).ravel()
        table = pd.DataFrame(design.reshape(-1, size)[:, 1:], columns=self.features)
        return table.assign(y=y, task=np.repeat(np.arange(tasks), points))
