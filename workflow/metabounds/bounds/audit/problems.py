"""Regression problems to try the bounds on, with their exact quantities."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from metabounds import bounds
from metabounds.arguments import Array
from metabounds.linear.compression import CompressedTasks
from metabounds.linear.model import HierarchicalModel, fit_designs
from metabounds.linear.risk import Bracket, squared_norm
from metabounds.linear.worst_case import bias_maps, worst_bias

STEPS = [4**power for power in range(6)]


class Problem:
    def __init__(self, label: str, model: HierarchicalModel, sources: Array, design: Array) -> None:
        self.label, self.model, self.sources, self.design = label, model, sources, design
        self.setting = bounds.RegressionSetting.from_designs(model, sources, design)
        self.source, self.novel = fit_designs(model, sources, design)
        self.variance = sum(bounds.lemma16(model, sources, design))

    @cached_property
    def bias(self) -> Bracket:
        return worst_bias(bias_maps(self.source, self.novel, self.model.novel_noise_variance))

    @cached_property
    def minimax(self) -> Bracket:
        variance = bounds.least_squares_variance(self.design, self.model.novel_noise_variance)
        return bounds.ball_minimax(novel_estimator_variance=variance)

    def variance_by_impulses(self) -> float:
        """Run the estimator on each unit response. It is linear, so these give its variance."""
        (M, n, _), noise = self.sources.shape, self.model.novel_noise_variance
        sds = np.sqrt([self.model.source_noise_variance] * (M * n) + [noise] * len(self.design))
        source_part, novel_part = np.split(np.diag(sds), [M * n])
        projections = CompressedTasks(self.sources).project(source_part.reshape(M, n, -1))
        return squared_norm(self.novel.mean(self.source.tau_mean(projections), novel_part, noise))


def plain_problem(
    d: int = 3,
    M: int = 2,
    n: int = 6,
    k: int = 6,
    task: float = 1,
    source: float = 1,
    novel: float = 1,
    scale: float = 1,
) -> Problem:
    """Designs with X'X = scale^2 rows I, and the three variances."""
    label = (
        f"d={d}, M={M}, n={n}, k={k}, X'X/rows={scale**2:g}, "
        f"task, source and novel variance {task:g}, {source:g}, {novel:g}"
    )
    designs = [scale * np.sqrt(rows) * np.eye(rows, d) for rows in (n, k)]
    model = HierarchicalModel(task, source, novel)
    return Problem(label, model, np.tile(designs[0], (M, 1, 1)), designs[1])


def random_problems(cases: int, rng: np.random.Generator) -> Iterator[Problem]:
    """Variances from 1e-3 to 1e3, scales from 0.1 to 10, and mild to poor conditioning."""
    for index in range(cases):
        d, M = rng.integers(1, [6, 7]).tolist()
        n, k = (d + rng.integers(0, 6, 2)).tolist()
        designs = []
        for shape in (M, n, d), (1, k, d):
            stretch = 10 ** (rng.uniform(-1, 1) + rng.uniform() ** 2 * rng.uniform(-1, 1, d))
            rotation = np.linalg.qr(rng.normal(size=(shape[0], d, d)))[0]
            designs.append(np.linalg.qr(rng.normal(size=shape))[0] * stretch @ rotation)
        model = HierarchicalModel(*(10 ** rng.uniform(-3, 3, 3)).tolist())
        yield Problem(f"random problem {index}", model, designs[0], designs[1][0])


def growing_sizes() -> dict[str, list[Problem]]:
    return {
        "k grows": [plain_problem(k=6 * step) for step in STEPS],
        "n grows": [plain_problem(n=6 * step) for step in STEPS],
        "M grows": [plain_problem(M=step) for step in STEPS],
        "d grows": [plain_problem(d=4 * step, n=8 * step, k=8 * step) for step in STEPS[:4]],
    }


def extreme_variances() -> dict[str, list[Problem]]:
    return {
        "tasks grow alike": [plain_problem(task=1 / step, source=1 / step) for step in STEPS],
        "noise grows": [plain_problem(source=step, novel=step) for step in STEPS],
    }
