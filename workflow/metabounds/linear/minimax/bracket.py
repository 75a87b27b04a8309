"""From designs to the two ends, and to the estimator that attains the upper one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from metabounds.arguments import Array, array
from metabounds.linear.compression import CompressedTasks
from metabounds.linear.minimax.lower import lower_end
from metabounds.linear.minimax.problem import Problem
from metabounds.linear.minimax.upper import best_linear_rule
from metabounds.linear.precision import WIDEST_SPAN, require_moderate
from metabounds.linear.responses import response_columns
from metabounds.linear.risk import Bracket, squared_norm
from metabounds.linear.worst_case import worst_bias

MOST_FEATURES, MOST_WORK = 40, 20_000_000  # a step of the upper end costs tasks x d^3
ROUNDING = 1e-9  # keeps the ends in order where they meet


@dataclass(frozen=True)
class RelatedTasks:
    """A class of tasks and a loss. The novel task comes first, and its radius may be infinite."""

    designs: Sequence[Array]
    noise_sds: Array
    task_distance: float
    novel_radius: float = np.inf
    query_design: Array | None = None

    @cached_property
    def compressed(self) -> CompressedTasks:
        return CompressedTasks(self.designs)

    @cached_property
    def problem(self) -> Problem:
        tasks, dimension = len(self.designs), self.designs[0].shape[1]
        if dimension > MOST_FEATURES or tasks * dimension**3 > MOST_WORK:
            raise ValueError(
                f"The minimax risk takes at most {MOST_FEATURES} features, and tasks x features^3 "
                f"of at most {MOST_WORK:,}. Here are {tasks} tasks with {dimension} features."
            )
        roots = self.compressed.roots / self.noise_sds[:, None, None]
        require_moderate("the designs, in units of their noise,", roots)
        problem = Problem(roots, self._loss(), self.task_distance, self.novel_radius)
        require_solvable(problem)
        return problem

    def _loss(self) -> Array:
        if self.query_design is None:
            return np.eye(self.designs[0].shape[1])
        if not self.query_design.any():
            raise ValueError("query_design needs a row that is not zero.")
        require_moderate("query_design", self.query_design)
        _, sizes, axes = np.linalg.svd(self.query_design, full_matrices=False)
        kept = sizes > sizes[0] * max(self.query_design.shape) * np.finfo(float).eps
        return sizes[kept, None] * axes[kept] / np.sqrt(len(self.query_design))


def require_solvable(problem: Problem) -> None:
    strengths = np.linalg.svd(problem.rows, compute_uv=False)
    if problem.free and strengths[-1] <= strengths[0] / WIDEST_SPAN:
        raise ValueError(
            f"The designs together span only {np.sum(strengths > strengths[0] / WIDEST_SPAN)} of "
            f"{len(strengths)} dimensions, to a relative precision of {1 / WIDEST_SPAN:.0e}, so "
            "the novel task cannot be identified. Add rows, rescale or drop a feature, or give a "
            "novel_radius."
        )
    if strengths[0] * problem.radii.max() > WIDEST_SPAN:
        raise ValueError(
            f"task_distance or novel_radius is over {WIDEST_SPAN:.0e} times the data's smallest "
            "standard error, which double precision cannot resolve. Lower it, or raise the noise."
        )


class LinearEstimator:
    """Call it with the responses that belong to the designs. It returns the d coefficients."""

    def __init__(self, tasks: RelatedTasks, gains: Array) -> None:
        self._compressed, self._sizes = tasks.compressed, [len(x) for x in tasks.designs]
        # The gains estimate loss @ theta. What the loss does not see is set to zero.
        decoding = np.linalg.pinv(tasks.problem.loss, rtol=0)
        self._gains = decoding @ gains / tasks.noise_sds[:, None, None]

    def __call__(self, source_responses: Iterable[ArrayLike], novel_response: ArrayLike) -> Array:
        novel = array("novel_response", novel_response, self._sizes[0])[:, None]
        columns = [novel, *response_columns(source_responses, self._sizes[1:])]
        return np.sum(self._gains @ self._compressed.project(columns), axis=0)[:, 0]


@dataclass(frozen=True)
class MinimaxRisk(Bracket):
    """No estimator's worst case is below `lower`, and that of `estimator` is at most `upper`.

    The two `worst_` arrays are the tasks, within the class, on which `estimator` was found to do
    worst. Its exact risk there is `attained`.
    """

    attained: float = field(repr=False)
    estimator: LinearEstimator = field(repr=False, compare=False)
    worst_source_parameters: Array = field(repr=False, compare=False)
    worst_novel_parameter: Array = field(repr=False, compare=False)


def minimax_risk(tasks: RelatedTasks) -> MinimaxRisk:
    problem = tasks.problem
    gains, shapes = best_linear_rule(problem)
    # The certificate is taken afresh from the gains, so it does not rest on the search.
    bias = worst_bias(problem.bias_maps(gains))
    variance, worst = squared_norm(gains), problem.radii[:, None] * bias.vectors
    upper = variance + bias.upper
    return MinimaxRisk(
        lower=lower_end(problem, shapes) * (1 - ROUNDING),
        upper=upper,
        attained=variance + bias.lower,
        estimator=LinearEstimator(tasks, gains),
        worst_source_parameters=worst[0] + worst[1:],
        worst_novel_parameter=worst[0],
    )
