"""Our minimax brackets, against the worst cases of real estimators in one dimension.

No lower end may pass any estimator's worst case, and an upper end must cover that of the
estimator which is said to attain it. Risks come from Gauss-Hermite quadrature.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from metabounds import bounds
from metabounds.arguments import Array
from metabounds.bounds.audit.claims import Claim, Trial
from metabounds.bounds.audit.search import Space, decades
from metabounds.bounds.audit.verdicts import CORRECTED, OURS, Check
from metabounds.linear.risk import Bracket

NODES, WEIGHTS = hermegauss(40)
OFFSETS = np.linspace(0, 1, 11)[:, None, None]  # in radii; the rules are symmetric


class Fits:
    """Two normal estimates of theta: the novel one unbiased, the pooled one off by an offset."""

    def __init__(self, pooled: float, novel: float, radius: float) -> None:
        self.label = f"pooled variance {pooled:g}, novel variance {novel:g}, radius {radius:g}"
        self.pooled, self.novel, self.radius = pooled, novel, radius
        self.arguments = {"pooled_estimator_variance": pooled, "novel_estimator_variance": novel}
        self.arguments["radius"] = radius

    def worst(self, error: Callable[[Array, Array, Array], Any]) -> float:
        """`error` gets the offset, the pooled estimate's noise and the novel one's."""
        noises = np.sqrt(self.pooled) * NODES[:, None], np.sqrt(self.novel) * NODES
        errors = error(*np.broadcast_arrays(self.radius * OFFSETS, *noises))
        return float(np.max(errors**2 @ WEIGHTS @ WEIGHTS) / WEIGHTS.sum() ** 2)

    def two_point_guess(self, seen: Array, variance: float) -> Array:
        """The Bayes rule for a mean of +-radius. It is minimax up to a radius of about one sd."""
        return self.radius * np.tanh(self.radius * seen / variance)

    def ball(self) -> Bracket:
        return bounds.ball_minimax(novel_estimator_variance=self.novel, radius=self.radius)

    def shrinkage(self) -> float:
        kept = self.radius**2 / (self.radius**2 + self.novel)
        return self.worst(lambda theta, _, noise: kept * (theta + noise) - theta)

    def ball_rule(self) -> float:
        guess, variance = self.two_point_guess, self.novel
        return self.worst(lambda theta, _, noise: guess(theta + noise, variance) - theta)

    def related(self) -> Bracket:
        return bounds.related_task_minimax(**self.arguments)

    def blend(self) -> float:
        def error(offset: Array, pooled: Array, novel: Array) -> Array:
            return bounds.related_task_estimate(
                pooled_estimate=(offset + pooled).ravel(),
                novel_estimate=novel.ravel(),
                **self.arguments,
            ).reshape(novel.shape)

        return self.worst(error)

    def related_rule(self) -> float:
        def error(offset: Array, pooled: Array, novel: Array) -> Array:
            gap, variance = offset + pooled - novel, self.pooled + self.novel
            return novel + self.novel / variance * (gap - self.two_point_guess(gap, variance))

        return self.worst(error)


FITS = Space(Fits, pooled=decades(0.01, 100), novel=decades(0.01, 100), radius=decades(0.01, 100))
BALL, RELATED = f"{CORRECTED}, the ball's bracket", f"{CORRECTED}, the related tasks' bracket"
CLAIMS: list[Claim[Fits]] = [
    Claim(statement, form, sides, versions=OURS)
    for statement, form, sides in (
        (
            "Theorem 5",
            f"{BALL} below",
            lambda f: (f.ball().lower, min(f.shrinkage(), f.ball_rule())),
        ),
        ("Theorem 5", f"{BALL} above", lambda f: (f.shrinkage(), f.ball().upper)),
        (
            "Section 5.3",
            f"{RELATED} below",
            lambda f: (f.related().lower, min(f.blend(), f.related_rule())),
        ),
        ("Section 5.3", f"{RELATED} above", lambda f: (f.blend(), f.related().upper)),
    )
]


def trial(cases: int, rng: np.random.Generator) -> Trial[Fits]:
    """Each lower end is itself a search, so there are fewer cases."""
    return Trial([FITS], cases // 10, rng)


def checks(cases: int, rng: np.random.Generator) -> Iterator[Check]:
    return map(trial(cases, rng).check, CLAIMS)
