"""The coefficients of the tasks that took part in the fit.

Given the mean m, a task with the rows R and responses t departs from it by b = K (t - R m). Its
rows have already shaped m, so the doubt on m is not lowered again: it is carried along through b.
That gives the mean squared error of the best linear unbiased prediction (Henderson 1975).
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from metabounds.arguments import Array
from metabounds.linear.posterior import NovelFit
from metabounds.tasks.dataset import Codes, Dataset, Flags, compress
from metabounds.tasks.model import FittedModel, SeenTasks, to_fixed
from metabounds.tasks.prediction.adaptation import Adaptation, Prior, checked_level


class Departures(NamedTuple):
    estimates: Array  # b
    own_factors: Array  # of the doubt on b, given m
    pulls: Array  # K R: how b gives way when m moves


def departures(model: FittedModel, roots: Array) -> Departures:
    design, noise = roots[..., :-1], model.noise_variance
    fit = NovelFit(design[..., : roots.shape[1]], model._task_factor)
    gain = fit.gain(noise) @ fit.basis.mT
    estimates = gain @ (roots[..., -1] - design @ model._mean)[..., None]
    return Departures(estimates[..., 0], fit.covariance_factor(noise), gain @ design)


def beliefs(model: FittedModel, roots: Array, from_mean: Array, varying: list[int]) -> Prior:
    """Of `from_mean` times m, with b added at `varying`. All factors act on the same normals."""
    own, q = departures(model, roots), len(varying)
    means = np.tile(from_mean @ model._mean, (len(roots), 1))
    means[:, varying] += own.estimates
    factors = np.tile(np.pad(from_mean @ model._mean_factor, [(0, 0), (q, 0)]), (len(roots), 1, 1))
    through_mean = (from_mean[varying] - own.pulls) @ model._mean_factor
    factors[:, varying] = np.concatenate([own.own_factors, through_mean], axis=2)
    return Prior(means, factors)


def of_design(model: FittedModel, roots: Array) -> Prior:
    return beliefs(model, roots, np.eye(len(model._mean)), list(range(roots.shape[1])))


def of_formula(model: FittedModel, roots: Array) -> tuple[list[str], Prior]:
    """The coefficients as lme4 lists them. The design may hold some only as sums of others."""
    columns = model.columns
    names = list(dict.fromkeys([*columns.fixed, *columns.varying]))
    from_mean = np.pad(to_fixed(columns), [(0, len(names) - len(columns.fixed)), (0, 0)])
    return names, beliefs(model, roots, from_mean, list(map(names.index, columns.varying)))


def task_coefficients(model: FittedModel, level: float) -> pd.DataFrame:
    if model._seen is None:
        raise ValueError("This model has not kept its tasks. Fit it with keep_tasks.")
    return coefficient_rows(model, model._seen.names, *of_formula(model, model._seen.roots), level)


def adapted_coefficients(
    adapted: Adaptation, tasks: pd.Index, roots: Array, level: float
) -> pd.DataFrame:
    """Support informs on the design's coefficients. The formula's follow by regression on those."""
    model = adapted.model
    if model.columns.fixed == model.columns.coefficients:
        found = Prior(adapted.means, adapted.factors)
        return coefficient_rows(model, tasks, model.columns.fixed, found, level)
    before, (names, listed) = of_design(model, roots), of_formula(model, roots)
    basis, triangle = np.linalg.qr(before.factor.mT)
    slopes = np.linalg.solve(triangle, (listed.factor @ basis).mT).mT
    means = listed.mean + (slopes @ (adapted.means - before.mean)[..., None])[..., 0]
    factors = np.concatenate([slopes @ adapted.factors, listed.factor - slopes @ before.factor], 2)
    return coefficient_rows(model, tasks, names, Prior(means, factors), level)


def coefficient_rows(
    model: FittedModel, tasks: pd.Index, names: list[str], found: Prior, level: float
) -> pd.DataFrame:
    pairs = pd.MultiIndex.from_product([tasks, names], names=["task", "coefficient"])
    quantile = stdtrit(model.tasks - 1, (1 + checked_level(level)) / 2)
    centre, half_width = found.mean.ravel(), quantile * np.linalg.norm(found.factor, axis=2).ravel()
    table = {"estimate": centre, "lower": centre - half_width, "upper": centre + half_width}
    return pd.DataFrame(table, pairs).reset_index()


def kept_rows(model: FittedModel, tasks: pd.Index) -> tuple[Codes, Array]:
    """For each task, the number of rows that the model has kept, and their root. Both may be 0."""
    counts = np.zeros(len(tasks), np.intp)
    roots = np.zeros((len(tasks), len(model._task_factor), len(model._mean) + 1))
    if model.keeps_tasks and (seen := model._seen):
        places = seen.names.get_indexer(tasks)
        known = places >= 0
        counts[known], roots[known] = seen.rows[places[known]], seen.roots[places[known]]
    return counts, roots


def prior_of(model: FittedModel, roots: Array) -> Prior | None:
    """For each task, what is known before its support. None if all are new."""
    if not roots.any():
        return None
    means, wide = of_design(model, roots)
    return Prior(means, np.asarray(np.linalg.qr(wide.mT, mode="r")).mT)


def repeats_fitted_rows(seen: SeenTasks, support: Dataset) -> Flags:
    """Whether each task's support is the very rows that were fitted, judged by Z'[X y]."""
    places, q = seen.names.get_indexer(support.names), seen.roots.shape[1]
    given, fitted = compress(support.values, support.codes, len(places))[:, :q], seen.roots[places]
    products = [roots[..., :q].mT @ roots for roots in (given, fitted)]
    scales = np.abs(fitted[..., :q].mT) @ np.abs(fitted)
    same = np.all(np.abs(products[0] - products[1]) <= 1e-9 * scales + 1e-12, axis=(1, 2))
    return same & (places >= 0) & (np.bincount(support.codes) == seen.rows[places])
