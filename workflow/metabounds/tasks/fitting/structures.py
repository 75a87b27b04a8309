"""The three kinds of task covariance, as sets of factors L = sum of weight * basis matrix.

Coordinates are whitened. `axes` holds the user's own coefficients as its columns, since
"diagonal" and "isotropic" refer to those.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from metabounds.arguments import Array
from metabounds.tasks.spec import Covariance

lower_triangle = cache(np.tril_indices)  # asked for at every step, and slow


class Coordinates(NamedTuple):
    """Coordinates around a factor. A weight near 1 means that tasks differ far beyond noise."""

    basis: Array
    weights: Array
    is_scale: Array  # 1 for the weights that are standard deviations, 0 for the rest

    def factor(self, weights: Array) -> Array:
        return (self.basis.T @ weights).T


def fixed_basis(covariance: Covariance, axes: Array) -> Array:
    return axes[None] if covariance == "isotropic" else axes * np.eye(len(axes))[:, None]


def chart(covariance: Covariance, axes: Array, factor: Array, information: Array) -> Coordinates:
    """Scale the coordinates by the data's information, so that the deviance is nearly round."""
    if covariance == "full":
        values, vectors = np.linalg.eigh(information)
        scales = np.sqrt(np.maximum(values, 1e-15 * values[-1]))
        rotation, sizes, _ = np.linalg.svd((vectors * scales).T @ factor)
        directions, (rows, columns) = (vectors / scales) @ rotation, lower_triangle(len(axes))
        basis = directions.T[rows, :, None] * np.eye(len(axes))[columns, None]
        return Coordinates(basis, np.diag(sizes)[rows, columns], 1.0 * (rows == columns))
    basis = fixed_basis(covariance, axes)
    basis = basis / np.sqrt(np.sum(basis * (information @ basis), axis=(1, 2), keepdims=True))
    weights = np.abs(np.sum(basis * (information @ factor), axis=(1, 2)))
    return Coordinates(basis, weights, np.ones(len(basis)))


def variance_directions(covariance: Covariance, axes: Array) -> Array:
    """Matrices that span the ways in which L L' can change."""
    if covariance != "full":
        basis = fixed_basis(covariance, axes)
        return basis @ basis.mT
    rows, columns = lower_triangle(len(axes))
    products = axes.T[rows, :, None] * axes.T[columns, None]
    return products + products.mT


def nearest_factor(covariance: Covariance, axes: Array, matrix: Array) -> Array:
    """A factor of a sum of `variance_directions`, with its negative variances set to zero."""
    if covariance == "full":
        variances, vectors = np.linalg.eigh(matrix)
        return vectors * np.sqrt(np.maximum(variances, 0))
    variances = np.diag(np.linalg.solve(axes, np.linalg.solve(axes, matrix).T))
    return axes * np.sqrt(np.maximum(variances[-1] if covariance == "isotropic" else variances, 0))
