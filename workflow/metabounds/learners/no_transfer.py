"""A learner that ignores the source tasks, so that the gain from transfer shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metabounds.arguments import Array, count

LENGTH_SCALES = 0.25, 0.5, 1, 2, 4  # in standard deviations of the inputs
NOISE_TO_SIGNAL = np.geomspace(1e-10, 1e2, 49)[:, None]  # as variances


def squared_distances(first: Array, second: Array) -> Array:
    return np.square(first[:, None] - second).sum(axis=-1)


@dataclass(kw_only=True)
class NoTransfer:
    """Gaussian-process regression on a novel task's own shots, with a squared-exponential kernel.

    The length scale, the signal and the noise are those of the highest marginal likelihood.

    Parameters
    ----------
    centres
        Past this many shots, the kernel is approximated from the first so many (Nystrom's method).

    Examples
    --------
    >>> import numpy as np
    >>> x = np.linspace(0, 3, 12)[:, None]
    >>> NoTransfer().predict(x, np.sin(x[:, 0]), np.array([[np.pi / 2]])).round(2)
    array([1.])
    """

    centres: int = 40

    def __post_init__(self) -> None:
        count("centres", self.centres, least=1)

    def fit(self, xs: Sequence[Array], ys: Sequence[Array], rng: np.random.Generator) -> None:
        """There is nothing to learn."""

    def predict(self, support_x: Array, support_y: Array, query_x: Array) -> Array:
        level = support_y.mean() if len(support_y) else 0.0
        if not (y := support_y - level).any():
            return np.full(len(query_x), level)
        spread = support_x.std(axis=0) * np.sqrt(support_x.shape[1])
        seen, asked = (x / np.where(spread, spread, 1) for x in (support_x, query_x))
        centres = seen[: self.centres]
        distances = squared_distances(seen, centres)
        fits = {scale: self._fit(np.exp(-distances / (2 * scale**2)), y) for scale in LENGTH_SCALES}
        scale = min(fits, key=lambda scale: fits[scale][0])
        return level + np.exp(-squared_distances(asked, centres) / (2 * scale**2)) @ fits[scale][1]

    def _fit(self, kernel: Array, y: Array) -> tuple[float, Array]:
        """The least deviance over the noise, and the centres' weights there."""
        values, vectors = np.linalg.eigh(kernel[: self.centres])
        kept = values > 1e-12 * values[-1]
        whitening = vectors[:, kept] / np.sqrt(values[kept])
        features = kernel @ whitening
        squares, axes = np.linalg.eigh(features.T @ features)
        projections, spreads = axes.T @ (features.T @ y), np.abs(squares) + NOISE_TO_SIGNAL
        left = np.maximum(y @ y - np.sum(projections**2 / spreads, axis=1), 1e-14 * (y @ y))
        deviances = len(y) * np.log(left) + np.log(spreads / NOISE_TO_SIGNAL).sum(axis=1)
        best = deviances.argmin()
        return float(deviances[best]), whitening @ (axes @ (projections / spreads[best]))
