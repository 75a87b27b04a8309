"""The minimax risk of related tasks, over their distance and over the source points."""

from itertools import product

import numpy as np
import pandas as pd

from metabounds.bounds import related_task_minimax

CURVE_POINTS = 41


def related_risks(
    d: int, k: int, noise_variance: float, source_points: list[int], radii: list[float]
) -> pd.DataFrame:
    radii, sizes, rows = sorted(radii), sorted(source_points), []
    one_point = d * noise_variance
    novel = one_point / k
    grids = {
        "radius": product(sizes, np.geomspace(radii[0] / 3, radii[-1] * 10, CURVE_POINTS)),
        "source_points": product(np.geomspace(sizes[0], sizes[-1] * 10, CURVE_POINTS), radii),
    }
    for varied, grid in grids.items():
        for points, radius in grid:
            risk, floor = (
                related_task_minimax(
                    pooled_estimator_variance=pooled, novel_estimator_variance=novel, radius=radius
                )
                for pooled in (one_point / points, 0)
            )
            labels = {"varied": varied, "d": d, "k": k}
            rows.append(
                {**labels, "source_points": points, "radius": radius, **vars(risk)}
                | {"floor_lower": floor.lower, "novel_only": novel}
                | {"pooled_only": one_point / points + radius**2}
            )
    return pd.DataFrame(rows)
