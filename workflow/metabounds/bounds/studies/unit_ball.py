"""Bounds and exact values of one problem: the worst-case risk over the unit ball."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product

import numpy as np
import pandas as pd

from metabounds import bounds
from metabounds.arguments import Array
from metabounds.linear.model import HierarchicalModel
from metabounds.linear.polynomials import features
from metabounds.streams import stream


def draw_design(kind: str, rng: np.random.Generator, d: int, *shape: int) -> Array:
    if kind == "Gaussian":
        return rng.standard_normal((*shape, d))
    return features(rng.uniform(-1, 1, shape), d)


def risks(model: HierarchicalModel, sources: Array, novel: Array) -> dict[str, float]:
    setting = bounds.RegressionSetting.from_designs(model, sources, novel)
    variance = bounds.least_squares_variance(novel, model.novel_noise_variance)
    minimax = bounds.ball_minimax(novel_estimator_variance=variance)
    worst = model.worst_case_risk(sources, novel)
    upper = np.nan
    with suppress(bounds.OutsideAssumptions):
        upper = bounds.theorem6(setting)
    return {
        "theorem5": bounds.theorem5(setting),
        "minimax_lower": minimax.lower,
        "minimax_upper": minimax.upper,
        "map_lower": worst.lower,
        "map_upper": worst.upper,
        "theorem6": upper,
    }


def median_risks(
    model: HierarchicalModel, grid: Mapping[str, Sequence[int]], draws: int, seed: int
) -> pd.DataFrame:
    """Vary each of d, M, n and k over its list, while the others hold their first value."""
    held, rows = {name: grid[name][0] for name in "dMnk"}, []
    for kind, varied in product(["Gaussian", "Polynomial"], "kMnd"):
        for value, draw in product(sorted(grid[varied]), range(draws)):
            sizes = {**held, varied: value}
            d, M, n, k = sizes.values()
            sources = draw_design(kind, stream(seed, "bounds", draw, "sources"), d, M, n)
            novel = draw_design(kind, stream(seed, "bounds", draw, "novel"), d, k)
            rows.append({"design": kind, "varied": varied, **sizes, **risks(model, sources, novel)})
    groups = pd.DataFrame(rows).groupby(["design", "varied", *held], sort=False)
    return groups.median(skipna=False).reset_index()
