"""The mean squared error on a new task after a study of M tasks of n points, and k shots.

To first order in 1 / M it is a sum of four parts (Kackar and Harville 1984):

    noise + adaptation(k) + Tr[D(k) H(n)^-1] / M + Tr[J(k) F(n)^-1] / (M - 1).

H and F are one source task's information on the mean and on the variances. D and J say how
errors in these reach a prediction. Each is averaged over designs drawn from the data's inputs.

The last part would grow without end in k when a variance is near zero. But too large an
estimate can at most switch the shrinkage off, so that part is capped at the cost of doing so.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from metabounds.arguments import Array
from metabounds.linear.posterior import NovelFit, square_factor
from metabounds.tasks.fitting.structures import variance_directions
from metabounds.tasks.model import FittedModel

LARGEST_SIZE = 10_000
# Sizes in between are interpolated, in the logarithms.
SIZES = np.array([*range(13), 15, 20, 30, 50, 100, 200, 500, 1500, 4000, LARGEST_SIZE])
RIDGE, TINY, HUGE = 1e-12, 1e-300, 1e6


def inverse(information: Array) -> Array:
    """Huge, not infinite, in a direction that the data leaves open."""
    scales = np.sqrt(np.maximum(np.diag(information), 1e-100))
    unit = information / np.outer(scales, scales)
    return np.linalg.inv(unit + RIDGE * np.eye(len(unit))) / np.outer(scales, scales)


class Moments:
    """The matrices above, in units in which the inputs are white and the noise is 1."""

    def __init__(self, model: FittedModel) -> None:
        self.q, p = len(model.columns.varying), len(model.columns.coefficients)
        sizes = np.array([len(inputs) for inputs in model._design_sample])
        designs = np.ones((len(sizes), sizes.max(), p))
        for design, inputs in zip(designs, model._design_sample, strict=True):
            design[: len(inputs)] = inputs
        shares = (np.arange(sizes.max()) < sizes[:, None]) / sizes[:, None]
        weighted = np.sqrt(shares / len(sizes))[..., None] * designs
        # The ridge stands in for a rare column that the sample happens to lack.
        ridge = (
            1e-6 * np.linalg.inv(model._mean_factor) * np.sqrt(model.noise_variance / model.rows)
        )
        units = np.asarray(np.linalg.qr(np.vstack([*weighted, ridge]), mode="r"))
        axes = units[: self.q, : self.q]
        self.factor = axes @ model._task_factor / np.sqrt(model.noise_variance)
        if model.covariance == "full":
            axes = np.linalg.svd(self.factor)[0]
        self.directions = variance_directions(model.covariance, axes)
        copies = -(-int(np.clip(8000 // p, 200, 2000)) // len(sizes))
        self.designs = np.tile(designs @ np.linalg.inv(units), (copies, 1, 1))
        self.shares = np.tile(shares, (copies, 1))

    def roots(self, counts: Any) -> Array:
        padding = [(0, 0), (0, self.designs.shape[2]), (0, 0)]
        rows = np.pad(np.sqrt(counts)[..., None] * self.designs, padding)
        return np.asarray(np.linalg.qr(rows, mode="r"))

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        """Yield adaptation, cap, D, J, H and F at each size. Larger designs extend smaller ones."""
        rng, q, counts = np.random.default_rng(0), self.q, np.zeros(self.shares.shape)
        queries = self.roots(self.shares)
        vague = 100 * square_factor(np.hstack([self.factor, np.eye(q)]))
        for size, more in zip(SIZES, np.diff(SIZES, prepend=0), strict=True):
            counts += rng.multinomial(more, self.shares)
            roots = self.roots(counts)
            tops, own, asked = roots[:, :q], roots[:, :q, :q], queries[:, :q, :q]
            fit = NovelFit(own, self.factor)
            gain = asked @ fit.gain(1) @ fit.basis.mT
            whitening = (fit.basis / np.sqrt(fit.strengths**2 + 1)).mT
            whitened = whitening @ own

            unshrunk = NovelFit(own, vague)
            change = asked @ unshrunk.gain(1) @ unshrunk.basis.mT - gain
            cap = np.sum((change @ fit.basis) ** 2 * (fit.strengths**2 + 1)) / len(roots)

            missed = queries.copy()  # the part of a query that adaptation does not correct
            missed[:, :q] -= gain @ tops
            # How the gain, and the whitened covariance of the data, move with each variance.
            moved = self.directions[:, None] @ whitened.mT
            gains = np.concatenate([missed[:, :q, :q] @ moved, [-gain @ whitening.mT]])
            spreads = np.concatenate([whitened @ moved, [whitening @ whitening.mT]])
            variances = self._gram(spreads.reshape(len(spreads), -1).T) / 2
            variances[-1, -1] += (size - q) / 2  # rows beyond the first q inform on the noise
            roots[:, :q] = whitening @ tops
            yield (
                np.sum((asked @ fit.covariance_factor(1)) ** 2) / len(roots),
                cap if size > q else HUGE,
                self._gram(missed),
                self._gram(gains.reshape(len(gains), -1).T),
                self._gram(roots),
                variances,
            )

    def _gram(self, rows: Array) -> Array:
        flat = rows.reshape(-1, rows.shape[-1])
        return flat.T @ flat / len(self.designs)


def interpolate(table: Array, sizes: Any) -> Array:
    """Read the first axis of a table over SIZES at other sizes."""
    logs = np.log(np.maximum(table, TINY))
    return np.exp(
        np.apply_along_axis(lambda y: np.interp(np.log1p(sizes), np.log1p(SIZES), y), 0, logs)
    )


class Parts(NamedTuple):
    """Mean squared errors on a grid, with n on the first axis and k on the second."""

    floor: Array  # at endless M
    mean: Array  # to be divided by M
    variances: Array  # to be divided by M - 1
    cap: Array

    def total(self, M: Any) -> Array:
        return self.floor + self.mean / M + np.minimum(self.variances / (M - 1), self.cap)


class Forecast:
    def __init__(self, model: FittedModel) -> None:
        self.noise = model.noise_variance
        self.adaptation, self.cap, D, J, H, F = map(np.array, zip(*Moments(model), strict=True))
        doubts = np.array(list(map(inverse, F)))
        self.through_mean = np.einsum("nij,kij->nk", list(map(inverse, H)), D)
        self.through_variances = np.einsum("nij,kij->nk", doubts, J)
        # With fewer points a task, noise cannot be told from variation between tasks.
        self.least_n = SIZES[1:][(doubts[:, -1, -1] * F[:, -1, -1])[1:] < HUGE][0]

    def parts(self, n: Any, k: Any) -> Parts:
        mean, variances = (
            self.noise * interpolate(interpolate(table, n).T, k).T
            for table in (self.through_mean, self.through_variances)
        )
        floor, cap = 1 + interpolate(self.adaptation, k), interpolate(self.cap, k)
        return Parts(self.noise * floor, mean, variances, self.noise * cap)

    def __call__(self, M: Any, n: Any, k: Any) -> Array:
        return self.parts(n, k).total(M)
