"""The sentences of a backtest, on scores that are built to lie on one side of each threshold."""

import numpy as np
import pandas as pd
import pytest

from metabounds.tasks.backtesting.findings import findings, uneven_noise
from metabounds.tasks.backtesting.holdout import chosen_shots
from metabounds.tasks.backtesting.ranking import verdicts

SIGNS = np.resize([1, -1], 10)


def scores(coverage=0.9, standard_error=0.001, squared_error=1.0):
    """Ten tasks. Deviations of 3 s either way give their mean a standard error of s."""
    covered = coverage + 3 * standard_error * SIGNS
    errors = dict.fromkeys(["model", "pooled", "per_task"], squared_error)
    columns = {"shots": 3, "rows": 5, "forecast": 1.0, **errors}
    return pd.DataFrame({**columns, "coverage": covered, "calibrated_coverage": covered})


# Student's t with 9 degrees of freedom passes 2.262 in 2.5% of draws.
@pytest.mark.parametrize(
    ("coverage", "standard_error", "expected"),
    [
        (0.90, 0.001, "agree with the forecast"),
        (0.89, 0.001, "agree with the forecast"),
        (0.94, 0.001, "agree with the forecast"),
        (0.87, 0.001, "too narrow: at k = 3 they cover as little as 87%"),
        (0.96, 0.001, "too wide: at k = 3 they cover as much as 96%"),
        (0.80, 0.1 / 2.3, "too narrow"),
        (0.80, 0.1 / 2.2, "may not hold"),
    ],
)
def test_a_coverage_is_reported_if_it_is_far_off_and_beyond_chance(
    coverage, standard_error, expected
):
    assert expected in findings(scores(coverage, standard_error), 0.9, None, True)[0]


@pytest.mark.parametrize(
    ("ratio", "expected"),
    [(1.04, "agree with the forecast"), (1.1, "up to 1.10 times"), (0.9, "as little as 0.90")],
)
def test_an_error_is_reported_if_it_is_a_twentieth_off_its_forecast(ratio, expected):
    assert expected in findings(scores(squared_error=ratio**2), 0.9, None, True)[0]


@pytest.mark.parametrize("linear", [True, False])
def test_uneven_noise_brings_the_advice_of_a_logarithm_only_to_a_linear_model(linear):
    (sentence,) = uneven_noise(scores(squared_error=3.0 ** (2 * SIGNS)), linear)
    assert "from 0.33 to 3 times" in sentence
    assert ("logarithm" in sentence) == linear


@pytest.mark.parametrize(("gap", "expected"), [(3.2, "within chance"), (3.3, "beyond chance")])
def test_a_lead_is_tested_over_all_numbers_of_shots_together(gap, expected):
    """Five k share 5% on two sides. With 9 degrees of freedom, t passes 3.250 in 0.5% of draws."""
    ranking = pd.DataFrame(
        {"k": k, "model": name, "tasks": 10, "rmse": 1 + behind, "gap": behind}
        for k in range(5)
        for name, behind in [("a", 0), ("b", gap)]
    )
    (sentence,) = verdicts(ranking.assign(gap_standard_error=1.0))
    assert f"is that of a. Its lead is {expected}" in sentence


def test_the_default_shots_leave_a_row_in_the_median_task():
    assert chosen_shots(None, np.array([60, 2, 8, 30, 3, 13, 4])) == [0, 1, 2, 3, 5]
