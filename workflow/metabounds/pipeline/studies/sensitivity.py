"""The risk under each reading of what the paper leaves unstated, beside the published floor."""

from pathlib import Path

import pandas as pd

from metabounds.pipeline.maml.summary import SETTING, summarise
from metabounds.pipeline.resources import PUBLISHED
from metabounds.pipeline.studies.settings import Sensitivity
from metabounds.pipeline.tables import read_result, write_result

NEGLIGIBLE_NOISE_SD = 0.01


def run(settings: Sensitivity, *, scores: list[Path], table: Path) -> None:
    variants = zip(settings.inner_steps.items(), map(read_result, scores), strict=True)
    runs = pd.concat(
        rows[rows.steps == steps].assign(variant=name) for (name, steps), rows in variants
    )
    means = summarise(runs, ["variant", *SETTING])

    published = read_result(PUBLISHED)
    flat = published[(published.figure == "4") & (published.x <= NEGLIGIBLE_NOISE_SD)]
    curves = [f"M{row.M}_n{row.n}_k{row.k}" for row in means.itertuples()]
    means["published_floor"] = flat.groupby("curve").risk.mean().reindex(curves).to_numpy()
    write_result(means.assign(ratio=means.risk / means.published_floor), table)
