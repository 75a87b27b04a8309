"""Squared errors in the response's own units, for a model that is linear on another scale.

A small error e at the value z on the model's scale becomes slope(z) e. So each row's squared
error is weighted by its mean squared slope, which keeps every sum linear. A last factor, found
by quadrature, allows for errors that are not small.
"""

from functools import cached_property

import numpy as np

from metabounds.arguments import Array
from metabounds.tasks.transform import Transform

NODES, MOST_ROWS = 9, 200
SHARES_LEFT = np.geomspace(
    1e-4, 1, 60
)  # of the variance before adapting; the factor is flat beyond


def has_pole(transform: Transform) -> bool:
    """Whether the way back has an endless slope, as for 1 / y. Only the first order then exists."""
    return any(name == "log" or (name == "power" and by < 1) for name, by in transform.steps)


class OwnUnits:
    """For rows whose responses are N(centres, variances) before adapting. `shares` sum to 1."""

    def __init__(
        self, transform: Transform, centres: Array, variances: Array, shares: Array
    ) -> None:
        self.transform, self.centres, self.variances = transform, centres, variances
        first_order = transform.is_linear or has_pole(transform)
        self.nodes, weights = np.polynomial.hermite_e.hermegauss(1 if first_order else NODES)
        self.node_weights = weights / weights.sum()
        slopes = self.squared_slopes(centres, variances)
        self.scale = float(shares @ slopes)
        if not 0 < self.scale < np.inf:
            raise ValueError(
                "These rows have no finite error in the response's own units. Check that they "
                "lie in the range of the fitted data."
            )
        self.weights = slopes / self.scale
        self.importance = shares * self.weights
        self.log_errors = np.log(SHARES_LEFT * (self.importance @ variances))

    def squared_slopes(self, centres: Array, variances: Array) -> Array:
        values = centres + self.nodes[:, None] * np.sqrt(variances)
        with np.errstate(over="ignore"):
            slopes = self.transform.slope(values) ** 2
        # A centre on or past a pole belongs to no response.
        return self.node_weights @ np.where(np.isfinite(slopes) | (len(self.nodes) > 1), slopes, 0)

    @cached_property
    def log_factors(self) -> Array:
        """Of the true error over its first order, when a share of each row's variance is left."""
        if len(self.nodes) == 1:
            return np.zeros(len(SHARES_LEFT))
        rows = np.searchsorted(np.cumsum(self.importance), (np.arange(MOST_ROWS) + 0.5) / MOST_ROWS)
        variances = self.variances[rows]
        left = SHARES_LEFT[:, None] * variances
        predictions = self.centres[rows] + self.nodes[:, None, None] * np.sqrt(variances - left)
        errors = np.tensordot(self.node_weights, self.transform.squared_error(predictions, left), 1)
        return np.log(np.sum(errors / (self.scale * self.weights[rows]), axis=1) / left.sum(axis=1))

    def __call__(self, weighted: Array | float) -> Array:
        """From the weighted mean squared error on the model's scale to that in own units."""
        factors = np.exp(np.interp(np.log(weighted), self.log_errors, self.log_factors))
        return self.scale * factors * weighted

    def inverse(self, own: float) -> float:
        """The weighted error on the model's scale that gives the mean squared error `own`."""
        logs = self.log_errors + self.log_factors
        log_factor = np.interp(np.log(max(own / self.scale, 1e-300)), logs, self.log_factors)
        return own / self.scale / float(np.exp(log_factor))
