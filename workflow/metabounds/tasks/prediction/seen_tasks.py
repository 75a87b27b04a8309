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
from metabounds.tasks.prediction.adaptation import Prior, checked_level, prior_factor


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


def task_coefficients(model: FittedModel, level: float) -> pd.DataFrame:
    if model._seen is None:
        raise ValueError("This model has not kept its tasks. Fit it with keep_tasks.")
    columns, own = model.columns, departures(model, model._seen.roots)
    names = list(dict.fromkeys([*columns.fixed, *columns.varying]))
    varying = [names.index(name) for name in columns.varying]
    from_mean = np.pad(to_fixed(columns), [(0, len(names) - len(columns.fixed)), (0, 0)])

    estimates = np.tile(from_mean @ model._mean, (model.tasks, 1))
    estimates[:, varying] += own.estimates
    sds = np.tile(np.linalg.norm(from_mean @ model._mean_factor, axis=1), (model.tasks, 1))
    through_mean = (from_mean[varying] - own.pulls) @ model._mean_factor
    sds[:, varying] = np.linalg.norm(np.concatenate([own.own_factors, through_mean], 2), axis=2)
    half_widths = stdtrit(model.tasks - 1, (1 + checked_level(level)) / 2) * sds
    return coefficient_rows(model._seen.names, names, estimates, half_widths)


def coefficient_rows(
    tasks: pd.Index, names: list[str], estimates: Array, half_widths: Array
) -> pd.DataFrame:
    pairs = pd.MultiIndex.from_product([tasks, names], names=["task", "coefficient"])
    centre, half_width = estimates.ravel(), half_widths.ravel()
    table = {"estimate": centre, "lower": centre - half_width, "upper": centre + half_width}
    return pd.DataFrame(table, pairs).reset_index()


def prior_of(model: FittedModel, seen: SeenTasks, places: Codes) -> Prior:
    """For each task, what is known before its support. A place of -1 marks a new task."""
    known, p = places >= 0, len(model._mean)
    own = departures(model, seen.roots[places[known]])
    below = (0, 0), (0, p - own.estimates.shape[1]), (0, 0)
    through_mean = (np.eye(p) - np.pad(own.pulls, below)) @ model._mean_factor
    wide = np.concatenate([np.pad(own.own_factors, below), through_mean], axis=2)

    means = np.tile(model._mean, (len(places), 1))
    means[known] += np.pad(own.estimates, below[:2])
    factors = np.tile(prior_factor(model, mean_is_known=False), (len(places), 1, 1))
    factors[known] = np.asarray(np.linalg.qr(wide.mT, mode="r")).mT
    return Prior(means, factors)


def repeats_fitted_rows(seen: SeenTasks, support: Dataset) -> Flags:
    """Whether each task's support is the very rows that were fitted, judged by Z'[X y]."""
    places, q = seen.names.get_indexer(support.names), seen.roots.shape[1]
    given, fitted = compress(support.values, support.codes, len(places))[:, :q], seen.roots[places]
    products = [roots[..., :q].mT @ roots for roots in (given, fitted)]
    scales = np.abs(fitted[..., :q].mT) @ np.abs(fitted)
    same = np.all(np.abs(products[0] - products[1]) <= 1e-9 * scales + 1e-12, axis=(1, 2))
    return same & (places >= 0) & (np.bincount(support.codes) == seen.rows[places])
