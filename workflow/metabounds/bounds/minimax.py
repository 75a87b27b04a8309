"""Minimax risks of regression, within a factor 1.25. docs/theory.md has the proofs.

An estimator's variance is E||estimate - its mean||^2, summed over the coefficients.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from metabounds.arguments import Array, array, non_negative, positive
from metabounds.bounds.assumptions import require
from metabounds.bounds.normal_mean import minimax_lower_bound
from metabounds.bounds.setting import singular_range
from metabounds.linear.risk import Bracket


def least_squares_variance(design: ArrayLike, noise_variance: float) -> float:
    """noise_variance Tr (X'X)^-1, which is infinite if the design does not have full rank."""
    matrix = array("design", design, None, None)
    noise_variance = positive("noise_variance", noise_variance)
    if singular_range(matrix[None])[0] == 0:
        return math.inf
    return float(np.sum(noise_variance / np.linalg.svd(matrix, compute_uv=False) ** 2))


def bounded_mean(variance: float, radius: float) -> Bracket:
    """A normal mean in a ball. The upper end is the risk of the best linear shrinkage."""
    if variance == math.inf:
        return Bracket(radius**2, radius**2)
    upper = variance * radius**2 / (variance + radius**2)
    return Bracket(min(variance * minimax_lower_bound(radius / math.sqrt(variance)), upper), upper)


def ball_minimax(*, novel_estimator_variance: float, radius: float = 1.0) -> Bracket:
    """The paper's problem (2), with parameters anywhere in a ball. Source tasks do not enter."""
    if novel_estimator_variance != math.inf:
        positive("novel_estimator_variance", novel_estimator_variance)
    return bounded_mean(novel_estimator_variance, non_negative("radius", radius))


def checked(pooled: float, novel: float, radius: float) -> tuple[float, float, float]:
    require(math.inf not in (pooled, novel), "designs of full rank, and so n, k >= d")
    return (
        non_negative("pooled_estimator_variance", pooled),
        positive("novel_estimator_variance", novel),
        non_negative("radius", radius),
    )


def related_task_minimax(
    *, pooled_estimator_variance: float, novel_estimator_variance: float, radius: float
) -> Bracket:
    """The minimax risk when each source task lies within `radius` of the novel one.

    The variances are those of least squares on all source points, and on the novel points.
    All designs must have one shape: the same X'X / rows.
    """
    pooled, novel, radius = checked(pooled_estimator_variance, novel_estimator_variance, radius)
    share, offset = novel / (pooled + novel), bounded_mean(pooled + novel, radius)
    return Bracket(*(share * pooled + share**2 * end for end in (offset.lower, offset.upper)))


def related_task_estimate(
    *,
    pooled_estimate: ArrayLike,
    novel_estimate: ArrayLike,
    pooled_estimator_variance: float,
    novel_estimator_variance: float,
    radius: float,
) -> Array:
    """The blend of the two least-squares fits that attains `related_task_minimax(...).upper`."""
    pooled, novel, radius = checked(pooled_estimator_variance, novel_estimator_variance, radius)
    own = array("novel_estimate", novel_estimate, None)
    borrowed = array("pooled_estimate", pooled_estimate, len(own))
    return own + novel / (pooled + novel + radius**2) * (borrowed - own)
