"""Certified lower bounds on the minimax risk of a bounded normal mean, in few dimensions.

The Bayes risk of any prior on the set is such a bound. So the search for a good prior need not
converge: stopping early costs tightness, never validity.
"""

import math
from typing import NamedTuple

import numpy as np

from metabounds.arguments import Array


class Quadrature(NamedTuple):
    """The trapezoid rule in noise units. Cutting off the tails can only lower a risk."""

    spacing: float
    tail: float
    relative_error: float


# The rule converges geometrically for these smooth integrands. Tests hold it to these errors.
FINE = Quadrature(spacing=0.1, tail=9.0, relative_error=1e-9)
MEDIUM = Quadrature(spacing=0.35, tail=5.0, relative_error=1e-4)
ROUGH = Quadrature(spacing=1.0, tail=3.5, relative_error=1.0)  # steers a search, certifies nothing

INTERVAL_ATOMS, INTERVAL_STEPS, WIDEST_INTERVAL = 17, 200, 12.0
STEP_POWER = 3


class Atoms:
    """Candidate truths. Atom a is seen as N(means[a], I), and its estimand is targets[a].

    Each also stands for its mirror image, which takes half of its weight. That halves the work,
    and costs nothing: a symmetric set has a hardest prior that is symmetric.
    """

    def __init__(self, means: Array, targets: Array, quadrature: Quadrature) -> None:
        self.targets, self.quadrature = targets, quadrature
        # The masses of the grid's cells are a product over the axes, which saves storing them all.
        self.first, *others = (self._masses(axis) for axis in means.T)
        self.others = np.ones((len(means), 1))
        for masses in others:
            self.others = (self.others[:, :, None] * masses[:, None]).reshape(len(means), -1)

    def risks(self, prior: Array) -> Array:
        """The squared error of the prior's Bayes rule, at each atom."""
        moments = np.vstack([prior, prior * self.targets.T])
        sums = (moments[:, None] * self.first.T) @ self.others
        mirrored = sums[:, ::-1, ::-1]
        density = np.maximum(sums[0] + mirrored[0], np.finfo(float).tiny)
        estimates = (sums[1:] - mirrored[1:]) / density
        powers = np.stack([np.ones_like(density), np.sum(estimates**2, axis=0), *estimates])
        mass, square, *mean = np.sum(powers @ self.others.T * self.first.T, axis=1)
        return square + np.sum(
            self.targets * (mass[:, None] * self.targets - 2 * np.array(mean).T), 1
        )

    def bayes_risk(self, prior: Array) -> float:
        return float(prior @ self.risks(prior)) * (1 - self.quadrature.relative_error)

    def unfavourable_prior(self, steps: int) -> Array:
        """Shift weight to where the Bayes rule does worst, and keep the hardest prior seen."""
        points = 1 + self.targets.any(axis=1)  # the centre is its own mirror image
        prior = best = points / points.sum()
        highest, power = 0.0, float(STEP_POWER)
        for _ in range(steps):
            risks = np.maximum(self.risks(prior), np.finfo(float).tiny)
            if prior @ risks >= highest * (1 - 1e-9):
                highest, best = prior @ risks, prior
            else:
                power /= 2
            prior = prior * (risks / risks.max()) ** power + 1e-30  # no subnormal weights
            prior /= prior.sum()
        return best

    def _masses(self, means: Array) -> Array:
        spacing, tail, _ = self.quadrature
        last = math.ceil((np.abs(means).max() + tail) / spacing)
        gaps = spacing * np.arange(-last, last + 1) - means[:, None]
        return spacing * np.exp(-(gaps**2) / 2) / math.sqrt(2 * math.pi)


def unit_interval_risk(strength: float) -> float:
    """From below, the minimax risk of z in [-1, 1], seen as N(strength z, 1)."""
    van_trees = 1 / (strength**2 + math.pi**2)
    if strength > WIDEST_INTERVAL:
        return van_trees
    points = np.linspace(0, 1, INTERVAL_ATOMS)[:, None]
    prior = Atoms(strength * points, points, MEDIUM).unfavourable_prior(INTERVAL_STEPS)
    return max(van_trees, Atoms(strength * points, points, FINE).bayes_risk(prior))


def minimax_lower_bound(t: float) -> float:
    """From below, the minimax risk of a unit-variance normal mean in [-t, t]."""
    return t**2 * unit_interval_risk(t)
