"""Theorem 6 beside the exact risk, at the points of Figure 3 that it covers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from metabounds import bounds
from metabounds.linear.compression import CompressedTasks
from metabounds.linear.model import HierarchicalModel, fit_source
from metabounds.linear.polynomials import Sample
from metabounds.steps.job import Job
from metabounds.steps.tables import write_table

POINT = ["panel", "curve", "M", "n", "k", "novel_noise_variance"]
VALUES = ["risk", "theorem6", "theorem6_as_printed"]


def draws(curve: Any, sample: Sample, exact: Any, task_variance: float) -> Iterator[list[Any]]:
    noises = zip(curve["panels"], curve["novel_noise_variances"], strict=True)
    source_noise = curve["source_noise_variance"]
    models = [(panel, HierarchicalModel(task_variance, source_noise, v)) for panel, v in noises]
    sizes = list(product(curve["source_tasks"], curve["novel_points"]))
    risks = (exact["bias_squared"] + exact["variance"]).reshape(-1, len(sizes), len(models))
    for (sources, novel), draw_risks in zip(sample.designs(), risks, strict=True):
        for (M, k), size_risks in zip(sizes, draw_risks, strict=True):
            # The paper's parameters lie outside the unit ball, so the ball is widened to hold them.
            parameters = [*sample.source_parameters[:M], sample.novel_parameter]
            radius = float(np.linalg.norm(parameters, axis=1).max())
            shape = bounds.RegressionSetting.from_designs(models[0][1], sources[:M], novel[:k])
            tau_factor = fit_source(models[0][1], CompressedTasks(sources[:M])).tau_factor
            kappa_tau = float(np.linalg.cond(tau_factor) ** 2)
            with suppress(bounds.OutsideAssumptions):
                for (panel, model), risk in zip(models, size_risks, strict=True):
                    setting = replace(shape, model=model)
                    point = panel, curve["name"], M, setting.n, k, model.novel_noise_variance
                    printed = bounds.theorem6_as_printed(setting, kappa_tau)
                    yield [*point, risk, bounds.theorem6(setting, radius), printed]


def run(job: Job) -> None:
    rows: list[list[Any]] = []
    for curve, (sample, exact) in zip(job.settings["curves"], job.halves(), strict=True):
        rows += draws(
            curve, Sample(**np.load(sample)), np.load(exact), job.settings["task_variance"]
        )
    medians = pd.DataFrame(rows, columns=POINT + VALUES).groupby(POINT).median()
    write_table(medians.add_prefix("median_").reset_index(), job.outputs[0])
