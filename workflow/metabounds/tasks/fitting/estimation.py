"""Fit the hierarchical model to a table."""

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from metabounds.arguments import Array
from metabounds.tasks.dataset import Codes, Columns, Dataset, column, compress
from metabounds.tasks.fitting.likelihood import Likelihood
from metabounds.tasks.fitting.optimiser import optimise
from metabounds.tasks.fitting.structures import variance_directions
from metabounds.tasks.model import FittedModel
from metabounds.tasks.spec import Covariance, ModelSpec, spread_spec

DEPENDENT = 1e-9  # the share of a column's spread that earlier columns must leave unexplained
SAMPLED_TASKS, SAMPLED_ROWS = 200, 50


@spread_spec
def fit(data: pd.DataFrame, spec: ModelSpec) -> FittedModel:
    """Fit a linear mixed model, in which the intercept and `features` vary by task.

    Each `shared` column has one coefficient. Rows with missing values are left out, with a
    `DataWarning`.

    Parameters
    ----------
    data
        One row for each observation.
    {spec}
    """
    return fit_dataset(read_dataset(data, Columns.of(spec)), spec, len(data))


def read_dataset(data: pd.DataFrame, columns: Columns) -> Dataset:
    return Dataset.of(data, column(data, columns.task), columns.numbers, "data")


def whiten(values: Array, columns: Columns) -> tuple[Array, Array]:
    """Return uncorrelated columns of unit size, and the triangle that restores the given ones."""
    centre = np.append(0, values[:, 1:].mean(axis=0))
    centred = values - centre  # first, so that a column far from zero keeps its digits
    triangle = np.asarray(np.linalg.qr(centred, mode="r")) / np.sqrt(len(values))
    triangle *= np.copysign(1, np.diag(triangle))[:, None]
    for place, name in enumerate(columns.numbers, start=1):
        if np.ptp(values[:, place]) == 0:
            raise ValueError(f"Column {name!r} is constant, and so collinear with the intercept.")
        rounding = 1e-14 * abs(centre[place])
        if triangle[place, place] <= DEPENDENT * np.abs(triangle[:, place]).max() + rounding:
            others = ", ".join(map(repr, columns.coefficients[:place]))
            raise ValueError(f"Column {name!r} is collinear with {others}. Leave one of them out.")
    whitened = centred @ np.linalg.inv(triangle)
    triangle[0] += centre
    return whitened, triangle


def require_noise(roots: Array, sizes: Codes, covariance: Covariance, axes: Array) -> None:
    """Refuse data in which noise is absent, or looks just like variation between tasks."""
    q = len(axes)
    if sizes.max() > q:
        within = roots[:, q:, q:].reshape(-1, roots.shape[1] - q)
        residuals = (
            within[:, -1] - within[:, :-1] @ np.linalg.lstsq(within[:, :-1], within[:, -1])[0]
        )
        spare_rows = np.maximum(sizes - q, 0).sum() - (within.shape[1] - 1)
        if spare_rows > 0 and np.abs(residuals).max() < DEPENDENT:
            raise ValueError("The response has no noise: in each task the columns give it exactly.")
        return
    tops = roots[:1000, :q, :q]
    effects = np.array(
        [(tops @ d @ tops.mT).ravel() for d in variance_directions(covariance, axes)]
    )
    effects /= np.linalg.norm(effects, axis=1, keepdims=True)
    noise = (np.eye(q) * (np.arange(q) < sizes[:1000, None, None])).ravel()
    if np.abs(noise - np.linalg.lstsq(effects.T, noise)[0] @ effects).max() < 1e-6:
        raise ValueError(
            f"No task has more than {sizes.max()} row(s), so noise cannot be told from "
            "differences between tasks. Check the task column, or let fewer features vary."
        )


def sample_inputs(dataset: Dataset) -> list[Array]:
    """The inputs of some tasks, from which `plan` draws the designs of future ones."""
    rng, tasks = np.random.default_rng(0), len(dataset.names)
    chosen = rng.choice(tasks, min(tasks, SAMPLED_TASKS), replace=False)
    rows = rng.permutation(np.flatnonzero(np.isin(dataset.codes, chosen)))
    rows = rows[np.argsort(dataset.codes[rows], kind="stable")]
    groups = np.split(dataset.values[rows, 1:-1], np.flatnonzero(np.diff(dataset.codes[rows])) + 1)
    return [group[:SAMPLED_ROWS].copy() for group in groups]


@ThreadpoolController().wrap(limits=1)  # on matrices this narrow, more threads only spin
def fit_dataset(dataset: Dataset, spec: ModelSpec, given_rows: int) -> FittedModel:
    columns, covariance, method = Columns.of(spec), spec.covariance, spec.method
    rows, tasks = len(dataset.values), len(dataset.names)
    q, p = len(columns.varying), len(columns.coefficients)
    if tasks < 2:
        found = f"a single task, {dataset.names[0]!r}" if tasks else "no complete row"
        raise ValueError(f"The data has {found}. Learning how tasks differ takes at least two.")
    if rows <= p + 1:
        raise ValueError(f"{rows} rows are too few for {p} coefficient(s) and the variances.")
    whitened, units = whiten(dataset.values, columns)
    roots, axes = compress(whitened, dataset.codes, tasks), units[:q, :q]
    require_noise(roots, np.bincount(dataset.codes), covariance, axes)
    likelihood = Likelihood(roots, q, rows, restricted=method == "reml")
    factor, evaluation, singular = optimise(likelihood, covariance, axes)

    triangle = evaluation.triangle @ units  # the least-squares problem, in the user's units
    noise_sd = abs(triangle[p, p]) / np.sqrt(likelihood.freedom)
    inverse = np.linalg.inv(triangle[:p, :p])
    return FittedModel(
        columns=columns,
        covariance=covariance,
        method=method,
        tasks=tasks,
        rows=rows,
        dropped_rows=given_rows - rows,
        deviance=float(evaluation.deviance + likelihood.weights @ np.log(np.diag(units) ** 2)),
        singular=singular,
        noise_variance=float(noise_sd**2),
        _mean=inverse @ triangle[:p, p],
        _mean_factor=noise_sd * inverse,
        _task_factor=noise_sd * in_user_units(factor, axes, covariance),
        _input_sample=sample_inputs(dataset),
    )


def in_user_units(factor: Array, axes: Array, covariance: Covariance) -> Array:
    if covariance == "full":
        return np.linalg.solve(axes, factor)
    return np.diag(np.diag(factor) / np.diag(axes))  # exact zeros off the diagonal
