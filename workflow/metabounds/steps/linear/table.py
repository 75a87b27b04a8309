"""The table of Figure 3: exact and simulated risks, averaged over the draws."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metabounds.steps.job import Job
from metabounds.steps.tables import write_table


def curve_table(curve: dict[str, Any], exact_file: Path, simulated_file: Path) -> pd.DataFrame:
    exact, simulated = np.load(exact_file), np.load(simulated_file)
    noises = zip(curve["panels"], curve["novel_noise_variances"], strict=True)
    n, source_noise = curve["source_points"], curve["source_noise_variance"]
    table = pd.DataFrame(
        [
            (panel, curve["name"], M, n, k, source_noise, novel_noise)
            for M, k, (panel, novel_noise) in product(
                curve["source_tasks"], curve["novel_points"], noises
            )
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


def run(job: Job) -> None:
    curves = zip(job.settings["curves"], job.halves(), strict=True)
    table = pd.concat(curve_table(curve, *files) for curve, files in curves)
    write_table(table.sort_values("panel", kind="stable"), job.outputs[0])
