"""Adapt a fitted model to many tasks at once, by the posterior of the paper's figures."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import fdtrc, stdtrit

from metabounds.arguments import Array
from metabounds.linear.posterior import NovelFit, square_factor
from metabounds.tasks.dataset import Codes, compress
from metabounds.tasks.model import FittedModel


def checked_level(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.9, not {level}.")
    return level


def prior_factor(model: FittedModel, mean_is_known: bool) -> Array:
    """Equation 28. The coefficients of shared columns are uncertain, but do not vary."""
    between_tasks = np.pad(model._task_factor, (0, len(model._mean) - len(model._task_factor)))
    if mean_is_known:
        return between_tasks
    return square_factor(np.hstack([between_tasks, model._mean_factor]))


class Prior(NamedTuple):
    """Of the coefficients: one for all tasks, or one for each on a leading axis."""

    mean: Array
    factor: Array


class Adaptation:
    """`support` has the design and the response, for tasks 0 to `tasks` - 1.

    All is on the model's scale. The default prior is that of a new task.
    """

    def __init__(
        self,
        model: FittedModel,
        support: Array,
        codes: Codes,
        tasks: int,
        prior: Prior | None = None,
    ) -> None:
        self.model, self.shots = model, np.bincount(codes, minlength=tasks)
        prior = prior or Prior(model._mean, prior_factor(model, mean_is_known=False))
        self.roots, self.prior_mean = compress(support, codes, tasks), prior.mean[..., None]
        self.fit = NovelFit(self.roots[:, :-1, :-1], prior.factor)
        noise, responses = model.noise_variance, self.roots[:, :-1, -1:]
        self.means = self.fit.mean(self.prior_mean, responses, noise)[..., 0]
        self.factors = self.fit.covariance_factor(noise)
        # Both variances are estimates. Student's t allows for that, by these degrees of freedom.
        self.task_freedom = model.tasks - 1
        spent = (model.tasks - 1) * len(model._task_factor) + len(model._mean)
        self.noise_freedom = max(model.rows - spent, self.task_freedom)

    @classmethod
    def of_episodes(cls, model: FittedModel, support: Array) -> Self:
        """From (episodes, k, columns)."""
        episodes, k, width = support.shape
        return cls(model, support.reshape(-1, width), np.repeat(np.arange(episodes), k), episodes)

    def moments(self, design: Array, codes: Codes) -> tuple[Array, Array]:
        """Each row's predicted response, and the variance that is not noise."""
        axes = np.moveaxis(self.factors, 2, 0)
        doubt = sum(np.einsum("ij,ij->i", design, axis[codes]) ** 2 for axis in axes)
        return np.sum(design * self.means[codes], axis=1), np.asarray(doubt)

    def predict(self, design: Array, codes: Codes, level: float) -> tuple[Array, Array, Array]:
        """Return each row's predicted response, its variance, and half of its interval."""
        (mean, doubt), noise = self.moments(design, codes), self.model.noise_variance
        variance = doubt + noise
        shares = (doubt / variance) ** 2 / self.task_freedom
        freedom = 1 / (shares + (noise / variance) ** 2 / self.noise_freedom)  # Satterthwaite
        # Whole degrees of freedom are few, and each quantile is slow.
        distinct, places = np.unique(np.floor(freedom + 1e-9), return_inverse=True)
        half_width = stdtrit(distinct, (1 + level) / 2)[places] * np.sqrt(variance)
        return mean, variance, half_width

    def p_values(self) -> Array:
        """How often the model gives a task such far-off coefficients, or such large noise."""
        noise = self.model.noise_variance
        residuals = self.roots[:, :-1, -1] - (self.fit.design @ self.prior_mean)[..., 0]
        rotated = (self.fit.basis.mT @ residuals[..., None])[..., 0]
        scores = rotated**2 / (self.fit.strengths[:, 0] ** 2 + noise)
        q = len(self.model.columns.varying)
        seen = np.minimum(self.shots, q)
        rest = scores[:, q:].sum(axis=1) + self.roots[:, -1, -1] ** 2 / noise
        tests = [
            (seen, self.task_freedom, scores[:, :q].sum(axis=1)),
            (self.shots - seen, self.noise_freedom, rest),
        ]
        tails = [
            np.where(
                terms > 0, fdtrc(np.maximum(terms, 1), freedom, total / np.maximum(terms, 1)), 1
            )
            for terms, freedom, total in tests
        ]
        return np.minimum(np.where(self.shots > q, 2, 1) * np.minimum(*tails), 1)
