"""The MAP estimator's largest risk over a ball of parameters, as a certified bracket.

The bias is a sum of A_i theta_i over all M + 1 tasks. Over unit balls its largest square is
b = max over unit u of (sum_i |A_i'u|)^2. So any u gives a lower end. By Cauchy-Schwarz, any
positive weights w that sum to 1 give the upper end lambda_max(sum_i A_i A_i' / w_i).
"""

from dataclasses import dataclass

import numpy as np

from metabounds.arguments import Array
from metabounds.linear.posterior import NovelFit, SourceFit
from metabounds.linear.risk import Bracket, map_variance

MOST_ITERATIONS = 300
CLOSED = 1e-10


@dataclass(frozen=True)
class WorstBias(Bracket):
    """`vectors` holds a theta_i of norm at most 1 for each A_i. Together they reach `lower`."""

    vectors: Array


def lengths(squares: Array, directions: Array) -> Array:
    """|A_i'U| for each task, where `squares` holds A_i A_i', kept above rounding."""
    flat = squares.reshape(len(squares), -1)
    floor = np.finfo(float).eps * np.trace(squares, axis1=1, axis2=2)
    return np.sqrt(np.maximum(flat @ (directions @ directions.T).ravel(), floor))


def climb(squares: Array, directions: Array) -> tuple[Array, float]:
    """Raise sum_i |A_i'U| over U of unit norm. Return U, and the best upper end on the way."""
    upper = np.inf
    for _ in range(MOST_ITERATIONS):
        norms = lengths(squares, directions)
        weighted = np.tensordot(norms.sum() / norms, squares, axes=1)
        upper = min(upper, np.linalg.eigvalsh(weighted)[-1])
        step = weighted @ directions
        step /= np.linalg.norm(step)
        if np.linalg.norm(step - directions) < CLOSED:
            break
        directions = step
    return directions, float(upper)


def worst_bias(all_maps: Array) -> WorstBias:
    """Bracket b for the stack of matrices A_i."""
    scale, vectors = float(np.abs(all_maps).max()), np.zeros(all_maps.shape[::2])
    if scale == 0:
        return WorstBias(0.0, 0.0, vectors)
    felt = np.abs(all_maps).max(axis=(1, 2)) > 1e-100 * scale
    maps = all_maps[felt] / scale
    squares, dimension = maps @ maps.mT, maps.shape[1]
    # With a whole matrix in place of u the problem is concave, and its weights are the best.
    relaxed, upper = climb(squares, np.eye(dimension) / np.sqrt(dimension))
    axes, sizes, _ = np.linalg.svd(relaxed)
    leading = axes.T[sizes > 1e-6][:3]  # the other axes are rounding noise, which varies by CPU
    lower = 0.0
    for start in [*leading, axes @ sizes / np.linalg.norm(sizes)]:
        direction, other_upper = climb(squares, start[:, None])
        pulls = (maps.mT @ direction)[..., 0]
        norms = np.linalg.norm(pulls, axis=1, keepdims=True)
        if norms.sum() ** 2 > lower:
            lower, vectors[felt] = float(norms.sum() ** 2), pulls / np.where(norms > 0, norms, 1)
        upper = max(min(upper, other_upper), lower)
        if upper - lower < CLOSED * upper:
            break
    return WorstBias(scale**2 * lower, scale**2 * upper, vectors)


def bias_maps(source: SourceFit, novel: NovelFit, noise_variance: float) -> Array:
    weight = novel.prior_weight(noise_variance)
    return np.concatenate([weight @ source.gains @ source.roots, -weight[None]])


def worst_case_risk(
    source: SourceFit, novel: NovelFit, noise_variance: float, radius: float, related: bool = False
) -> Bracket:
    """For `related` tasks the balls hold theta_i - theta. The A_i sum to 0, so theta drops out."""
    maps = bias_maps(source, novel, noise_variance)
    bias = worst_bias(maps[:-1] if related else maps)
    variance = sum(map_variance(source, novel, noise_variance))
    return Bracket(variance + radius**2 * bias.lower, variance + radius**2 * bias.upper)
