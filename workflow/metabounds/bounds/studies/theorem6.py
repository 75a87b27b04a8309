"""Theorem 6 beside the exact risk, at the points of Figure 3 that it covers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from metabounds import bounds
from metabounds.arguments import Array
from metabounds.linear.compression import CompressedTasks
from metabounds.linear.model import HierarchicalModel, fit_source
from metabounds.linear.polynomials import Sample
from metabounds.linear.sweep import Sweep


def bounds_by_draw(sweep: Sweep, sample: Sample, exact_risks: Array) -> Iterator[list[Any]]:
    """Yield the index of the noise, M, n, k, the noise variance, the risk and both bounds."""
    variances = sweep.task_variance, sweep.source_noise_variance
    models = [HierarchicalModel(*variances, noise) for noise in sweep.novel_noise_variances]
    sizes = list(product(sweep.source_tasks, sweep.novel_points))
    risks = exact_risks.reshape(-1, len(sizes), len(models))
    for (sources, novel), draw_risks in zip(sample.designs(), risks, strict=True):
        for (M, k), size_risks in zip(sizes, draw_risks, strict=True):
            # The paper's parameters lie outside the unit ball, so the ball is widened to hold them.
            parameters = [*sample.source_parameters[:M], sample.novel_parameter]
            radius = float(np.linalg.norm(parameters, axis=1).max())
            shape = bounds.RegressionSetting.from_designs(models[0], sources[:M], novel[:k])
            tau_factor = fit_source(models[0], CompressedTasks(sources[:M])).tau_factor
            kappa_tau = float(np.linalg.cond(tau_factor) ** 2)
            with suppress(bounds.OutsideAssumptions):
                for noise, (model, risk) in enumerate(zip(models, size_risks, strict=True)):
                    setting = replace(shape, model=model)
                    point = noise, M, setting.n, k, model.novel_noise_variance
                    printed = bounds.theorem6_as_printed(setting, kappa_tau)
                    yield [*point, risk, bounds.theorem6(setting, radius), printed]
