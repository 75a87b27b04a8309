"""The table of Figure 3: exact and simulated risks, averaged over the draws."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from metabounds.pipeline.linear.settings import Curve, Table
from metabounds.pipeline.tables import write_result


def curve_table(curve: Curve, exact_file: Path, simulated_file: Path) -> pd.DataFrame:
    exact, simulated, sweep = np.load(exact_file), np.load(simulated_file), curve.sweep
    noises = zip(curve.panels, sweep.novel_noise_variances, strict=True)
    table = pd.DataFrame(
        [
            (panel, curve.name, M, curve.source_points, k, sweep.source_noise_variance, noise)
            for M, k, (panel, noise) in product(sweep.source_tasks, sweep.novel_points, noises)
        ],
        columns=["panel", "curve", "M", "n", "k", "source_noise_variance", "novel_noise_variance"],
    )
    risks = exact["bias_squared"] + exact["variance"]
    # Both routes see the same inputs, so only the simulated responses set them apart.
    standard_error = np.sqrt(simulated["variance_of_mean"].sum(axis=0)) / len(risks)
    return table.assign(
        risk=risks.mean(axis=0),
        bias_squared=exact["bias_squared"].mean(axis=0),
        variance=exact["variance"].mean(axis=0),
        median_risk=np.median(risks, axis=0),
        monte_carlo_risk=simulated["mean"].mean(axis=0),
        monte_carlo_standard_error=standard_error,
    )


def run(settings: Table, *, risks: list[Path], errors: list[Path], table: Path) -> None:
    curves = pd.concat(map(curve_table, settings.curves, risks, errors))
    write_result(curves.sort_values("panel", kind="stable"), table)
