"""The MAP estimator's risk along a curve of Figure 3, by formula and by simulation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from metabounds.arguments import Array
from metabounds.linear.compression import CompressedTasks
from metabounds.linear.polynomials import Sample
from metabounds.linear.posterior import NovelFit, SourceFit
from metabounds.linear.risk import map_risk, prior_offset


@dataclass(frozen=True)
class Sweep:
    """Every combination of M, k and the novel noise variance, in that order."""

    task_variance: float
    source_noise_variance: float
    source_tasks: Sequence[int]
    novel_points: Sequence[int]
    novel_noise_variances: Sequence[float]

    def points(self) -> list[tuple[int, int, float]]:
        return list(product(self.source_tasks, self.novel_points, self.novel_noise_variances))

    def source_fits(self, tasks: CompressedTasks) -> Iterator[tuple[int, SourceFit]]:
        task_factor = np.sqrt(self.task_variance) * np.eye(tasks.roots.shape[-1])
        for M in self.source_tasks:
            yield M, SourceFit(tasks.roots[:M], task_factor, self.source_noise_variance)


def exact_risks(sweep: Sweep, sample: Sample) -> Array:
    """Return the squared bias and the variance, in an array of shape (draws, points, 2)."""
    risks = []
    for source_designs, novel_design in sample.designs():
        for M, source in sweep.source_fits(CompressedTasks(source_designs)):
            offset = prior_offset(source, sample.source_parameters[:M], sample.novel_parameter)
            for k in sweep.novel_points:
                novel = NovelFit(novel_design[:k], source.prior_factor)
                risks += [map_risk(source, novel, offset, v) for v in sweep.novel_noise_variances]
    parts = [(risk.bias_squared, risk.variance) for risk in risks]
    return np.reshape(parts, (-1, len(sweep.points()), 2))


def simulated_errors(
    sweep: Sweep, sample: Sample, replicates: int, rng: np.random.Generator
) -> Array:
    """Draw responses and run the estimator on them, without the formula for its risk.

    Return the mean squared error and the variance of that mean, in an array of shape
    (draws, points, 2).
    """
    truth, moments = sample.novel_parameter[:, None], []
    for source_designs, novel_design in sample.designs():
        noise_sd = np.sqrt(sweep.source_noise_variance)
        source_noise = rng.normal(0, noise_sd, (*source_designs.shape[:2], replicates))
        novel_noise = rng.standard_normal((len(novel_design), replicates))
        tasks = CompressedTasks(source_designs)
        projections = tasks.project(
            source_designs @ sample.source_parameters[..., None] + source_noise
        )
        # Compression is linear, so the drawn noise is compressed once for all its variances.
        shots = CompressedTasks([novel_design[:k] for k in sweep.novel_points])
        noises = shots.project([novel_noise[:k] for k in sweep.novel_points])
        for M, source in sweep.source_fits(tasks):
            prior_means = source.tau_mean(projections[:M])
            for root, noise in zip(shots.roots, noises, strict=True):
                novel = NovelFit(root, source.prior_factor)
                for variance in sweep.novel_noise_variances:
                    responses = root @ truth + np.sqrt(variance) * noise
                    estimates = novel.mean(prior_means, responses, variance)
                    errors = np.square(estimates - truth).sum(axis=0)
                    moments.append((errors.mean(), errors.var(ddof=1) / replicates))
    return np.reshape(moments, (-1, len(sweep.points()), 2))
