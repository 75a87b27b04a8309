import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from metabounds import bounds
from metabounds.linear.normal_mean import minimax_lower_bound


def related(pooled, novel, radius):
    return bounds.related_task_minimax(
        pooled_estimator_variance=pooled, novel_estimator_variance=novel, radius=radius
    )


def test_the_bracket_is_within_a_factor_of_1_25_everywhere():
    for t in [*np.geomspace(1e-6, 1e6, 25), *np.arange(1.2, 2.2, 0.02), *np.arange(2.2, 13, 0.4)]:
        found = bounds.ball_minimax(novel_estimator_variance=2.0, radius=t * math.sqrt(2))
        assert found.lower <= found.upper <= 1.25 * found.lower, t


@pytest.mark.parametrize("t", [0.3, 0.7, 1.0])
def test_the_lower_end_approaches_the_known_minimax_risk_from_below(t):
    # Up to t = 1.05 the two end points are least favourable (Casella and Strawderman 1981).
    exact = t**2 * quad(lambda z: norm.pdf(z) * (1 - math.tanh(t * (t + z))) ** 2, -10, 10)[0]
    assert 0.99 * exact < minimax_lower_bound(t) <= exact


def test_the_limits_of_related_tasks():
    assert vars(related(1, 3, 0)) == pytest.approx({"lower": 0.75, "upper": 0.75})  # pooling
    assert vars(related(1, 3, 1e6)) == pytest.approx({"lower": 3, "upper": 3})  # no help
    assert related(0, 3, 1).upper == pytest.approx(0.75)
    assert related(0, 3, 1).lower > 0.6  # the floor at endless source data


def test_the_estimator_attains_the_upper_end():
    rng, radius, draws = np.random.default_rng(0), 0.4, 20_000
    shape = rng.normal(size=(4, 3))
    novel, pooled, theta = np.tile(shape, (2, 1)), np.tile(shape, (15, 1)), rng.normal(size=3)
    variances = {
        "pooled_estimator_variance": bounds.least_squares_variance(pooled, 0.5),
        "novel_estimator_variance": bounds.least_squares_variance(novel, 0.2),
        "radius": radius,
    }
    fits = [
        np.linalg.lstsq(X, rng.normal(X @ truth, math.sqrt(noise), (draws, len(X))).T)[0].T
        for X, truth, noise in [(pooled, theta + radius / math.sqrt(3), 0.5), (novel, theta, 0.2)]
    ]
    estimates = [
        bounds.related_task_estimate(pooled_estimate=source, novel_estimate=own, **variances)
        for source, own in zip(*fits, strict=True)
    ]
    errors = np.sum((estimates - theta) ** 2, axis=1)
    expected = bounds.related_task_minimax(**variances).upper
    assert errors.mean() == pytest.approx(expected, abs=4 * errors.std() / math.sqrt(draws))


def test_too_few_points_leave_the_whole_ball_open():
    variance = bounds.least_squares_variance(np.ones((5, 2)), 1)
    assert vars(bounds.ball_minimax(novel_estimator_variance=variance)) == {"lower": 1, "upper": 1}
    with pytest.raises(bounds.OutsideAssumptions, match="full rank"):
        related(1, variance, 1)
