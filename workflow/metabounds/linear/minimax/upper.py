"""The upper end: the linear estimator whose certified worst case is least.

A linear estimator's bias is sum_i A_i v_i over unit balls |v_i| <= 1. For any shares p_i that sum
to 1, its square is at most lambda_max(T), with T = sum_i A_i A_i' / p_i. Write that eigenvalue as
the largest Tr W T over W = sum_j w_j u_j u_j' of trace 1. Then each unknown has a closed form:

- The best estimate along u_j is the posterior mean when ball i has the variance r_i^2 w_j / p_i.
- The best p_i is proportional to |A_i' W^(1/2)|.
- W moves towards the leading axes of T.

The bound holds at every step, so convergence matters for tightness alone.
"""

from typing import NamedTuple

import numpy as np

from metabounds.arguments import Array
from metabounds.linear.minimax.problem import Problem
from metabounds.linear.risk import squared_norm

MOST_STEPS, STEPS_PER_CHECK = 400, 5
LEAST_AXIS = 1e-6  # keeps every axis of W alive, so that it can grow back
LARGEST_STEP = 1.5


class LinearRule(NamedTuple):
    """The estimate is the sum of gains[i] times task i's data. `shapes` is the prior it answers."""

    gains: Array
    shapes: Array


class Posteriors:
    """Posterior means for many prior variances, from one SVD of each task."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.bases, self.strengths, rotations = np.linalg.svd(problem.roots)
        self.rows = self.strengths[..., None] * rotations

    def gains(self, axes: Array, variances: Array) -> tuple[Array, Array]:
        """Estimate axes[:, j]' loss theta under variances[j], which has an entry for each ball.

        Also return theta's own bias map, which subtracting from the gains would round away.
        """
        problem, (count, dimension) = self.problem, self.problem.loss.shape
        offsets = np.where(np.arange(len(self.rows)) > 0, variances, 0)
        whitening = 1 / np.sqrt(1 + offsets[..., None] * self.strengths**2)
        pull = np.zeros(count) if problem.free else 1 / np.sqrt(variances[:, 0])
        rows = (whitening[..., None] * self.rows).reshape(count, -1, dimension)
        prior_rows = pull[:, None, None] * np.eye(dimension)
        basis, triangle = np.linalg.qr(np.concatenate([rows, prior_rows], axis=1))
        solved = np.linalg.solve(triangle.mT, (axes.T @ problem.loss)[..., None])
        weights = (basis @ solved)[..., 0]
        by_task = whitening * weights[:, :-dimension].reshape(whitening.shape)
        shrinkage = -pull[:, None] * weights[:, -dimension:]
        return by_task.swapaxes(0, 1) @ self.bases.mT, shrinkage


def best_linear_rule(problem: Problem, tolerance: float = 1e-4) -> LinearRule:
    """Stop once no linear estimator's certificate can be lower by the fraction `tolerance`."""
    posteriors, radii, count = Posteriors(problem), problem.radii, len(problem.loss)
    axes, sizes = np.eye(count), np.full(count, count**-0.5)  # W^(1/2) = axes diag(sizes)
    shares = np.full(len(radii), 1 / len(radii))
    best_gains = np.zeros((len(radii), *problem.loss.shape))  # on a small ball, 0 is hard to beat
    upper, dual = problem.novel_radius**2 * np.linalg.norm(problem.loss, 2) ** 2, -np.inf
    for step in range(MOST_STEPS):
        gains, shrinkage = posteriors.gains(axes, np.outer(sizes**2, radii**2 / shares))
        maps = gains @ problem.roots  # in the basis `axes`, like the gains
        maps[0] = shrinkage
        maps *= radii[:, None, None]
        shapes = maps.mT * sizes
        lengths = np.linalg.norm(shapes, axis=(1, 2))
        if not lengths.any():  # no bias at all
            return LinearRule(axes @ gains, shapes)
        if step % STEPS_PER_CHECK == 0:
            for prior in within_class(shapes / shares[:, None, None]):
                if (value := problem.reduce(prior).gaussian_risk) > dual:
                    dual, best_prior = value, prior
        shares = np.maximum(lengths / lengths.sum(), np.maximum(1e-3 * shares, 1e-30))
        shares /= shares.sum()
        scaled = (maps / np.sqrt(shares)[:, None, None]).swapaxes(0, 1).reshape(count, -1)
        squares, directions = np.linalg.eigh(scaled @ scaled.T)
        if (value := squared_norm(gains) + squares[-1]) < upper:
            upper, best_gains = value, axes @ gains
        if upper - dual <= tolerance * upper:
            break
        # W becomes T^(1/2) W T^(1/2). Larger steps overshoot, and then stall.
        growth = np.clip(squares / lengths.sum() ** 2, 1 / LARGEST_STEP, LARGEST_STEP)
        axes, sizes, _ = np.linalg.svd(axes @ (directions * np.sqrt(growth)) @ directions.T * sizes)
        sizes = np.maximum(sizes / np.linalg.norm(sizes), LEAST_AXIS)
    return LinearRule(best_gains, best_prior)


def within_class(shapes: Array) -> tuple[Array, Array]:
    """Scale the shapes so that a standard normal z stays in each ball in the mean square.

    Filling every ball is usually harder. But precise data would reveal a z that moves the tasks
    unequally, so one common scale is offered too.
    """
    lengths = np.maximum(np.linalg.norm(shapes, axis=(1, 2), keepdims=True), np.finfo(float).tiny)
    return shapes / lengths.max(), shapes / lengths
