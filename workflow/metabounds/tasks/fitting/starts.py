"""Factors from which to descend the deviance. Coordinates are those of `structures`."""

import numpy as np

from metabounds.arguments import Array
from metabounds.tasks.spec import Covariance

SCATTERED_STARTS = 6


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
