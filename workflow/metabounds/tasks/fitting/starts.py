"""Factors from which to descend the deviance. Coordinates are those of `structures`."""

import numpy as np

from metabounds.arguments import Array
from metabounds.tasks.fitting.likelihood import Likelihood, variance_information
from metabounds.tasks.fitting.structures import nearest_factor, variance_directions
from metabounds.tasks.spec import Covariance

SCATTERED_STARTS = 6
LEAST_NOISE_SHARE = 1e-2  # of the present noise variance, that one moment estimate may leave


def unit_factors(covariance: Covariance, axes: Array) -> list[Array]:
    """Factors under which tasks differ by about as much as the noise."""
    whole, new_parts = np.linalg.norm(axes, axis=0), np.abs(np.diag(axes))
    if covariance == "full":
        return [np.eye(len(axes))]
    if covariance == "isotropic":
        return [axes / scale for scale in sorted({*whole, *new_parts})]
    return [axes / whole, axes / new_parts]


def weightings(covariance: Covariance, axes: Array) -> list[Array]:
    """A task of n rows weighs 1 / (1 / n + L^2): by its size at L = 0, and equally at large L."""
    units = unit_factors(covariance, axes)
    return [*units, 0 * axes, 5 * units[0]]


def moment_estimate(
    likelihood: Likelihood, covariance: Covariance, axes: Array, factor: Array
) -> Array:
    """The variances by the method of moments, with tasks weighted as `factor` says.

    This is one step of Fisher scoring in the task covariance and the noise variance together.
    """
    found, directions = likelihood(factor), variance_directions(covariance, axes)
    tasks = likelihood.tasks - likelihood.restricted  # under REML, the mean uses up one
    with_noise = np.sum(directions * found.information, axis=(1, 2)) * tasks
    information = variance_information(found.precisions, directions) * tasks / likelihood.tasks
    scales = np.sqrt(np.maximum(np.diag(information), np.finfo(float).tiny))
    information -= np.outer(with_noise, with_noise) / likelihood.freedom
    slopes = np.sum(directions * found.covariance_gradient, axis=(1, 2))
    step = (
        np.linalg.lstsq(information / np.outer(scales, scales), -slopes / scales, 1e-8)[0] / scales
    )
    noise_share = max(1 - with_noise @ step / likelihood.freedom, LEAST_NOISE_SHARE)
    moved = factor @ factor.T + np.tensordot(step, directions, 1) / noise_share
    return nearest_factor(covariance, axes, moved)


def faces(covariance: Covariance, axes: Array, factor: Array) -> list[Array]:
    """The boundary around `factor`: each of its independent variances in turn set to zero."""
    if covariance == "isotropic" or len(axes) == 1:
        return []  # their whole boundary is zero, which is among the weightings
    if covariance == "full":
        vectors, sizes, _ = np.linalg.svd(factor)
        factor = vectors * sizes
    return [factor * kept for kept in 1 - np.eye(len(axes))]


def scattered(covariance: Covariance, axes: Array) -> list[Array]:
    """Seeded factors of many sizes and, where the structure allows it, of many directions."""
    size, rng = len(axes), np.random.default_rng(0)
    spreads = 10 ** rng.uniform(-1.5, 1.5, (SCATTERED_STARTS, size))
    if covariance == "full":
        return [rng.normal(size=(size, size)) * spread for spread in spreads]
    units = unit_factors(covariance, axes)
    if covariance == "isotropic":
        return [units[0] * spread for spread in spreads[:, 0]]
    return [units[-1] * spread for spread in spreads]
