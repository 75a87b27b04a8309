"""Minimise the deviance over the task covariance, with nothing to tune."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from metabounds.arguments import Array
from metabounds.progress import track
from metabounds.tasks.fitting.likelihood import Evaluation, Likelihood
from metabounds.tasks.fitting.structures import Coordinates, chart, starts
from metabounds.tasks.spec import Covariance

FEW_TASKS_PER_COEFFICIENT, MANY_TASKS = 30, 20_000
MOST_ROUNDS, SETTLED = 40, 1e-6
FIRST_STEP = 0.1
NUDGE = 0.03  # a zero standard deviation has no gradient, so each round starts away from it
NEGLIGIBLE = 1e-3


class Optimum(NamedTuple):
    factor: Array
    evaluation: Evaluation
    singular: bool


def descend(likelihood: Likelihood, local: Coordinates, level: float) -> Array:
    def objective(steps: Array) -> tuple[float, Array]:
        found = likelihood(local.factor(FIRST_STEP * steps))
        return found.deviance - level, FIRST_STEP * np.sum(
            local.basis * found.gradient, axis=(1, 2)
        )

    start = np.maximum(local.weights, NUDGE * local.is_scale) / FIRST_STEP
    tolerances = {"ftol": 1e-12 + 1e-15 * likelihood.freedom, "gtol": 1e-6 * likelihood.tasks**0.5}
    options = {**tolerances, "maxiter": 100}
    result = minimize(objective, start, method="L-BFGS-B", jac=True, options=options)
    return local.factor(FIRST_STEP * result.x)


def settle(likelihood: Likelihood, covariance: Covariance, axes: Array, factor: Array) -> Optimum:
    """Descend in a fresh chart, again and again, until a round gains nothing."""
    current = likelihood(factor)
    rounds: Iterable[int] = range(MOST_ROUNDS)
    if likelihood.tasks >= MANY_TASKS:
        rounds = track(iter(rounds), "Fitting")
    for _ in rounds:
        local = chart(covariance, axes, factor, current.information)
        proposal = descend(likelihood, local, current.deviance)
        found = likelihood(proposal)
        gain = current.deviance - found.deviance
        if gain > 0:
            factor, current = proposal, found
        if not gain > SETTLED:
            break
    else:
        raise ValueError(
            "The fit does not settle: the likelihood keeps rising as the noise shrinks. "
            "Check that the response is not an exact function of the features within each task."
        )
    local = chart(covariance, axes, factor, current.information)
    kept = local.weights >= NEGLIGIBLE
    factor = local.factor(local.weights * kept)
    return Optimum(factor, likelihood(factor), bool(np.any(local.is_scale * ~kept)))


def optimise(likelihood: Likelihood, covariance: Covariance, axes: Array) -> Optimum:
    thorough = likelihood.tasks < FEW_TASKS_PER_COEFFICIENT * len(axes)
    optima = (settle(likelihood, covariance, axes, x) for x in starts(covariance, axes, thorough))
    return min(optima, key=lambda optimum: optimum.evaluation.deviance)
