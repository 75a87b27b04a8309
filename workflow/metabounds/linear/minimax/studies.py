"""The minimax bracket along Figure 3's curves, and on drawn designs."""

import logging
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from metabounds.linear.model import HierarchicalModel
from metabounds.linear.polynomials import Sample, features
from metabounds.linear.sweep import Sweep
from metabounds.streams import stream

logger = logging.getLogger(__name__)

# The sizes of Figure 3A. Tasks of variance 0.1 lie 1.4 apart in the mean square.
DIMENSION, TASKS, VARIANCE, DISTANCE, RADIUS = 7, 50, 0.1, 1.4**0.5, 4.0
CASES = [  # designs, n, k and loss
    ("polynomial", 20, 5, "parameters"),
    ("polynomial", 20, 5, "predictions"),
    ("gaussian", 20, 10, "parameters"),
    ("gaussian", 1, 1, "parameters"),
]


def largest_distance(sample: Sample) -> float:
    return float(np.linalg.norm(sample.source_parameters - sample.novel_parameter, axis=1).max())


def brackets_along(
    sweep: Sweep, points: Sequence[tuple[int, int, float]], sample: Sample, distance: float
) -> Iterator[dict[str, float]]:
    """Use the sample's first designs. A point past the method's limits has no results."""
    source_designs, novel_design = next(sample.designs())
    for M, k, noise in points:
        model = HierarchicalModel(sweep.task_variance, sweep.source_noise_variance, noise)
        designs = source_designs[:M], novel_design[:k]
        row = {"M": M, "n": source_designs.shape[1], "k": k, "novel_noise_variance": noise}
        try:
            least = model.minimax_risk(*designs, task_distance=distance)
            by_map = model.worst_case_risk(*designs, task_distance=distance)
            ends = [least.lower, least.upper, by_map.lower, by_map.upper]
        except ValueError as refusal:
            logger.warning("No bracket at %s. %s", row, refusal)
            ends = [np.nan] * 4
        names = "lower", "upper", "map_worst_case_lower", "map_worst_case_upper"
        yield {**row, "task_distance": distance, **dict(zip(names, ends, strict=True))}


def brackets_on_drawn_designs(seed: int, draws: int) -> Iterator[dict[str, Any]]:
    model = HierarchicalModel(VARIANCE, VARIANCE, VARIANCE)
    # Gauss-Legendre rows make the loss the exact mean over x in [-1, 1].
    nodes, weights = np.polynomial.legendre.leggauss(DIMENSION)
    queries = features(nodes, DIMENSION) * np.sqrt(DIMENSION * weights / 2)[:, None]
    for (kind, n, k, loss), radius, draw in product(CASES, [None, RADIUS], range(draws)):
        rng = stream(seed, "minimax designs", kind, draw)
        sources, novel = (
            rng.standard_normal((*shape, DIMENSION))
            if kind == "gaussian"
            else features(rng.uniform(-1, 1, shape), DIMENSION)
            for shape in [(TASKS, n), (k,)]
        )
        risk = model.minimax_risk(
            sources,
            novel,
            task_distance=DISTANCE,
            novel_radius=radius,
            query_design=queries if loss == "predictions" else None,
        )
        novel_task = "free" if radius is None else "ball"
        case = {"designs": kind, "n": n, "k": k, "loss": loss, "novel_task": novel_task}
        yield {**case, "lower": risk.lower, "upper": risk.upper}
