"""A real packing of the ball, and the proof of Theorem 5 run on it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist

from metabounds.arguments import Array, array, count, positive
from metabounds.bounds.assumptions import require
from metabounds.bounds.fano import theorem1
from metabounds.bounds.gaussian import block_kl_bits

LARGEST_DIMENSION = 10
LARGEST_DELTA = 0.25


@dataclass(frozen=True)
class PackingBound:
    """A lower bound, with its packing and the divergences between the members' novel data."""

    risk: float
    delta: float
    parameters: Array
    novel_kl_matrix_bits: Array


def ball_packing(d: int, delta: float) -> Array:
    """Return 2^d + 1 points that are 2 delta apart, in the ball of radius 4 delta.

    They are the points nearest to the origin of a cubic lattice.

    Parameters
    ----------
    d
        The dimension, at most 10.
    delta
        Half the least distance between two points, at most 1/4.

    Examples
    --------
    >>> from metabounds import bounds
    >>> bounds.ball_packing(1, delta=0.25).ravel().tolist()
    [0.0, -0.5, 0.5]
    """
    require(count("d", d, 1) <= LARGEST_DIMENSION, f"d <= {LARGEST_DIMENSION} for a real packing")
    require(positive("delta", delta) <= LARGEST_DELTA, "delta <= 1/4, to stay in the unit ball")
    lattice: list[tuple[int, ...]] = [()]
    for _ in range(d):
        grown = ((*point, step) for point in lattice for step in range(-2, 3))
        lattice = [point for point in grown if math.hypot(*point) <= 2]
    points = np.array(sorted(lattice, key=lambda point: math.hypot(*point))[: 2**d + 1])
    if len(points) <= 2**d or pdist(points).min() < 1 or np.square(points).sum(axis=1).max() > 4:
        raise AssertionError(f"The lattice is no packing in {d} dimensions.")
    return 2 * delta * points


def theorem5_on_designs(
    source_designs: Iterable[ArrayLike], novel_design: ArrayLike, *, noise_variance: float
) -> PackingBound:
    """Lemmas 9 and 11 and Theorem 1, with the packing's own divergences and the best delta.

    Parameters
    ----------
    source_designs
        One (rows, d) array for each source task.
    novel_design
        The novel task's (k, d) array.
    noise_variance
        The variance of a response's noise.

    Examples
    --------
    >>> from metabounds import bounds
    >>> designs = [[[1, 0], [0, 1]]], [[1, 0], [0, 1]]
    >>> round(bounds.theorem5_on_designs(*designs, noise_variance=1).risk, 4)
    0.0259
    """
    novel = array("novel_design", novel_design, None, None)
    d, noise_variance = novel.shape[1], positive("noise_variance", noise_variance)
    sources = [array("source_designs", design, None, d) for design in source_designs]
    widest = ball_packing(d, LARGEST_DELTA)
    members, stacked = len(widest), np.concatenate([novel[:0], *sources])
    novel_kl = block_kl_bits(widest, novel, noise_variance)
    source_bits = block_kl_bits(widest, stacked, noise_variance).mean() / (members - 1)
    # Divergences grow with delta^2, so the bound is a parabola in the share of the widest one.
    spare_bits, bits = math.log2(members) - 1, source_bits + novel_kl.mean()
    share = spare_bits / max(2 * bits, spare_bits)
    delta = LARGEST_DELTA * math.sqrt(share)
    risk = theorem1(
        members=members,
        source_information_bits=share * source_bits,
        novel_information_bits=share * novel_kl.mean(),
        delta=delta,
    )
    return PackingBound(float(risk), delta, math.sqrt(share) * widest, share * novel_kl)
