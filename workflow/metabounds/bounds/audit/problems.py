"""Regression problems to try the bounds on, with their exact quantities."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from metabounds.arguments import Array
from metabounds.bounds.audit.search import Space, choices, decades, sizes
from metabounds.bounds.setting import RegressionSetting
from metabounds.linear.model import HierarchicalModel, fit_designs
from metabounds.linear.posterior import NovelFit, SourceFit
from metabounds.linear.risk import Bracket, map_variance, squared_norm
from metabounds.linear.worst_case import bias_maps, worst_bias


class Problem:
    def __init__(
        self, label: str, model: HierarchicalModel, sources: Sequence[Array], design: Array
    ) -> None:
        self.label, self.model, self.sources, self.design = label, model, sources, design

    @cached_property
    def setting(self) -> RegressionSetting:
        return RegressionSetting.from_designs(self.model, self.sources, self.design)

    @cached_property
    def fits(self) -> tuple[SourceFit, NovelFit]:
        return fit_designs(self.model, self.sources, self.design)

    @property
    def is_resolved(self) -> bool:
        """The model refuses the most extreme problems, which double precision cannot resolve."""
        try:
            return bool(self.fits)
        except ValueError:
            return False

    @cached_property
    def bayes_risk(self) -> float:
        return squared_norm(self.fits[1].covariance_factor(self.model.novel_noise_variance))

    @cached_property
    def variance(self) -> float:
        return sum(map_variance(*self.fits, self.model.novel_noise_variance))

    @cached_property
    def maps(self) -> Array:
        """The matrices A_i through which each task's parameters reach the bias."""
        return bias_maps(*self.fits, self.model.novel_noise_variance)

    @cached_property
    def bias(self) -> Bracket:
        """The largest squared bias over the unit ball."""
        return worst_bias(self.maps)

    @cached_property
    def rough_bias(self) -> Bracket:
        """The same bracket from one choice of direction and of weights, without iterating."""
        norms = np.maximum(np.linalg.norm(self.maps, axis=(1, 2)), np.finfo(float).tiny)
        scaled = self.maps / np.sqrt(norms)[:, None, None]
        values, axes = np.linalg.eigh(norms.sum() * np.tensordot(scaled, scaled, ([0, 2], [0, 2])))
        reach = np.linalg.norm(self.maps.mT @ axes[:, -1], axis=1).sum()
        return Bracket(float(reach**2), float(values[-1]))

    def bias_against(self, claimed: float, upper: bool = True) -> float:
        """The end of the bracket that favours a claimed bound, so that a violation is certain.

        The rough bracket will do where the claim clears all of it.
        """
        rough = self.rough_bias
        if upper:
            return (rough if claimed >= rough.upper else self.bias).lower
        return (rough if claimed <= rough.lower else self.bias).upper


def turns(angle: float, count: int, rows: int, columns: int, rng: np.random.Generator) -> Array:
    """Matrices with orthonormal columns: the identity at angle 0, and random ones at 1."""
    plain = np.broadcast_to(np.eye(rows, columns), (count, rows, columns))
    if angle == 0:
        return plain
    basis, triangle = np.linalg.qr((1 - angle) * plain + angle * rng.normal(size=plain.shape))
    return basis * np.sign(np.diagonal(triangle, axis1=1, axis2=2))[:, None]


def build_problem(
    d: int = 3,
    M: int = 2,
    n: int = 6,
    k: int = 6,
    task_variance: float = 1,
    source_noise_variance: float = 1,
    novel_noise_variance: float = 1,
    source_scale: float = 1,
    novel_scale: float = 1,
    source_condition: float = 1,
    novel_condition: float = 1,
    scale_spread: float = 1,
    extra_rows: int = 0,
    source_turn: float = 0,
    novel_turn: float = 0,
    mixing: float = 0,
    seed: int = 0,
) -> Problem:
    """By default X'X = rows I. Each further setting makes the designs less plain.

    A scale is the geometric mean of the singular values of X / sqrt(rows), and a condition is
    their range. Source tasks differ in scale by up to `scale_spread`, and every second one has
    `extra_rows`. The turns rotate each task's axes, and `mixing` makes the rows dense.
    """
    rng, M = np.random.default_rng(seed), max(M, -(-d // n))  # the source rows must span d axes
    axes = turns(mixing, 1, d, d, rng)[0]

    def designs(
        tasks: NDArray[np.int_], rows: int, scales: Array, condition: float, turn: float
    ) -> Array:
        singular_values, rank = condition ** (np.linspace(0.5, -0.5, d) * (d > 1)), min(rows, d)
        # A task with fewer than d rows sees the axes that follow those of the task before it.
        seen = (tasks[:, None] * (n if rows < d else 0) + np.arange(rank)) % d
        roots = np.diag(singular_values)[seen] @ turns(turn, len(tasks), d, d, rng) @ axes
        return np.sqrt(rows) * scales[:, None, None] * (turns(mixing, 1, rows, rank, rng) @ roots)

    tasks = np.arange(M)
    scales = source_scale * scale_spread ** (np.linspace(-0.5, 0.5, M) * (M > 1))
    sources = list(designs(tasks, n, scales, source_condition, source_turn))
    if extra_rows:
        rows = n + extra_rows
        sources[1::2] = designs(tasks[1::2], rows, scales[1::2], source_condition, source_turn)
    novel = designs(tasks[:1], k, np.array([novel_scale]), novel_condition, novel_turn)[0]

    variances = task_variance, source_noise_variance, novel_noise_variance
    label = f"d={d}, M={M}, n={n}, k={k}, task, source and novel variance "
    label += ", ".join(f"{variance:g}" for variance in variances)
    for name, values, plain in (
        ("source and novel scale", (source_scale, novel_scale), 1),
        ("source and novel condition", (source_condition, novel_condition), 1),
        ("spread of scales", (scale_spread,), 1),
        ("extra rows", (extra_rows,), 0),
        ("turns, mixing and seed", (source_turn, novel_turn, mixing, seed), 0),
    ):
        if set(values) != {plain}:
            label += f", {name} " + ", ".join(f"{value:g}" for value in values)
    return Problem(label, HierarchicalModel(*variances), sources, novel)


VARIANCE, SCALE, CONDITION = decades(1e-8, 1e8), decades(0.01, 100), decades(1, 1e4)
ANGLE = choices(0, 0.001, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1)
REGRESSIONS = Space(
    build_problem,
    d=sizes(1, 20),
    M=sizes(1, 500),
    n=sizes(1, 200),
    k=sizes(1, 1000),
    task_variance=VARIANCE,
    source_noise_variance=VARIANCE,
    novel_noise_variance=VARIANCE,
    source_scale=SCALE,
    novel_scale=SCALE,
    source_condition=CONDITION,
    novel_condition=CONDITION,
    scale_spread=decades(1, 100),
    extra_rows=choices(0, 0, 0, 0, 0, 0, 0, 1, 5, 50),  # many bounds need tasks of one size
    source_turn=ANGLE,
    novel_turn=ANGLE,
    mixing=choices(0, 0.3, 1),
    seed=choices(*range(32)),
)
