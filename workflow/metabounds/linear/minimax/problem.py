"""The estimation problem, and what it reduces to under a prior of low rank."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from metabounds.arguments import Array
from metabounds.linear.posterior import square_factor


class Reduced(NamedTuple):
    """Estimate `targets` z from independent N(strengths_j z_j, 1), at the extra risk `base`.

    `shapes` holds one matrix for each ball of the class, which maps z into the unit ball.
    """

    base: float
    strengths: Array
    targets: Array
    shapes: Array

    @property
    def weights(self) -> Array:
        return np.sum(self.targets**2, axis=0)

    @property
    def gaussian_risk(self) -> float:
        """The Bayes risk for a standard normal z. It is no lower end: that z leaves the class."""
        return self.base + float(np.sum(self.weights / (1 + self.strengths**2)))

    def stretched(self, factors: Array) -> "Reduced":
        return Reduced(self.base, *(part * factors for part in self[1:]))


@dataclass(frozen=True)
class Problem:
    """Task i shows roots[i] (theta + delta_i) in unit noise. Task 0 is novel, with delta_0 = 0.

    The class is |delta_i| <= task_distance and |theta| <= novel_radius, which may be infinite.
    The loss is |estimate - loss theta|^2, where `loss` has full row rank.
    """

    roots: Array
    loss: Array
    task_distance: float
    novel_radius: float

    @property
    def free(self) -> bool:
        return self.novel_radius == math.inf

    @cached_property
    def rows(self) -> Array:
        return self.roots.reshape(-1, self.roots.shape[-1])

    @cached_property
    def radii(self) -> Array:
        """The balls of the class: theta's, then each offset's. A free theta has none."""
        first = 0.0 if self.free else self.novel_radius
        return np.array([first, *[self.task_distance] * (len(self.roots) - 1)])

    def bias_maps(self, gains: Array) -> Array:
        """How each ball, scaled to radius 1, reaches the bias of sum_i gains[i] (task i's data)."""
        maps = gains @ self.roots
        maps[0] = maps.sum(axis=0) - self.loss
        return self.radii[:, None, None] * maps

    def reduce(self, shapes: Array) -> Reduced:
        """Put ball i at radii[i] shapes[i] z, and turn z so that its axes are seen separately."""
        base, targets, root = self._information(shapes)
        _, strengths, axes = np.linalg.svd(root)
        return Reduced(base, strengths, targets @ axes.T, shapes @ axes.T)

    def reduce_unturned(self, shapes: Array) -> Reduced:
        """Keep the axes of z, and grant the estimator enough information to separate them.

        Where strengths nearly tie, a slight coupling would turn a box far, and waste room.
        """
        base, targets, root = self._information(shapes)
        lengths = np.linalg.norm(root, axis=0) + np.finfo(float).tiny
        cosines = (root / lengths).T @ (root / lengths)
        # diag(strengths^2) - root'root is diagonally dominant in units of `lengths`.
        return Reduced(base, lengths * np.sqrt(np.abs(cosines).sum(axis=0)), targets, shapes)

    def _information(self, shapes: Array) -> tuple[float, Array, Array]:
        """The base risk, the targets, and a root of the information on z. A free theta is flat."""
        moves = self.radii[:, None, None] * shapes
        theta, moves[0] = moves[0].copy(), 0
        signal = (self.roots @ (moves + theta)).reshape(len(self.rows), -1)
        base, targets = 0.0, self.loss @ theta
        if self.free:
            # Given z, theta is a least-squares fit. Only that fit's residuals inform on z.
            basis, spread = self._pooled_fit
            explained = basis.T @ signal
            base, targets = float(np.sum(spread**2)), spread @ explained
            signal = signal - basis @ explained
        return base, targets, square_factor(signal.T).T

    @cached_property
    def _pooled_fit(self) -> tuple[Array, Array]:
        basis, triangle = np.linalg.qr(self.rows)
        return basis, np.linalg.solve(triangle.T, self.loss.T).T
