"""Our values beside those read off the paper's Figures 3 and 4."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metabounds.project import ROOT
from metabounds.steps.job import Job
from metabounds.steps.tables import read_table, write_table


def our_curves(linear: pd.DataFrame, maml: pd.DataFrame) -> Iterator[tuple[str, str, pd.Series]]:
    """Yield each curve under the figure and the name that the published values use."""
    for (panel, name), rows in linear.groupby(["panel", "curve"]):
        x = rows.novel_noise_variance if panel == "A" else rows.M * rows.n + rows.k
        yield f"3{panel}", name, rows.risk.set_axis(x)
    for (M, n, k), rows in maml[maml.noise_sd > 0].groupby(["M", "n", "k"]):
        yield "4", f"M{M}_n{n}_k{k}", rows.risk.set_axis(rows.noise_sd)


def run(job: Job) -> None:
    table = read_table(ROOT / job.settings["resource"]).rename(columns={"risk": "published"})
    table["ours"] = np.nan
    for figure, name, risks in our_curves(*map(read_table, job.inputs)):
        rows, curve = (table.figure == figure) & (table.curve == name), risks.sort_index()
        # Linear in the logarithms between our points, and empty outside their range.
        logs = np.interp(np.log(table.x[rows]), np.log(curve.index), np.log(curve), np.nan, np.nan)
        table.loc[rows, "ours"] = np.exp(logs)
    write_table(table.assign(ratio=table.ours / table.published), job.outputs[0])
