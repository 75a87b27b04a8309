import numpy as np
import pytest
from tasks.examples import ROLES, design, simulated

from metabounds.tasks import DataWarning, backtest, fit, predict


def test_the_table_matches_a_loop_over_the_tasks():
    table = simulated(6, 7).assign(day=lambda t: [f"2024-01-{28 - i % 7}" for i in t.index])
    scores = []
    for task, rows in table.groupby("task"):
        others, support, query = table[table.task != task], rows[-3:], rows[:-3]
        found = predict(fit(others, **ROLES), support, query).rows
        lines = [np.linalg.lstsq(design(part, "x1"), part.y)[0] for part in (others, support)]
        guesses = [found.prediction, *(design(query, "x1") @ line for line in lines)]
        covered = query.y.between(found.lower, found.upper).mean()
        scores.append([*(np.mean((query.y - guess) ** 2) for guess in guesses), covered])
    row, means = backtest(table, **ROLES, shots=[3], order="day").table.iloc[0], np.mean(scores, 0)
    assert [row.rmse**2, row.pooled_rmse**2, row.per_task_rmse**2, row.coverage] == pytest.approx(
        means
    )
    assert row.coverage_standard_error == pytest.approx(np.std(scores, 0, ddof=1)[3] / np.sqrt(6))


def test_the_forecast_holds_on_data_from_the_model():
    result = backtest(simulated(300, 10), **ROLES, shots=[0, 2, 5])
    assert result.findings[0] == "On average, the errors and the coverage agree with the forecast."
    assert result.findings[1].startswith("Transfer helps at k = 2, 5")
    assert result.table.tasks.tolist() == [300] * 3


def test_drift_within_tasks_breaks_the_forecast():
    table = simulated(120, 20).assign(time=lambda t: t.index % 20)
    table["y"] += np.random.default_rng(1).normal(size=(120, 20)).cumsum(axis=1).ravel()
    findings = " ".join(backtest(table, **ROLES, shots=[5], order="time").findings)
    assert "The forecast does not hold on this data: at k = 5" in findings
    assert "intervals are too narrow" in findings


def test_tasks_with_their_own_levels_of_noise_are_reported():
    table = simulated(110, 12).assign(y=lambda t: t.y * 10.0 ** (t.task % 2))
    findings = backtest(table, **ROLES, shots=[5]).findings
    assert any(sentence.startswith("For single tasks the forecast") for sentence in findings)


def test_transfer_that_hurts_is_reported():
    table = simulated(120, 12).assign(time=lambda t: t.index % 12)
    # The first rows are exact, but a noisy last row makes the model shrink them.
    table["y"] = table.task % 7 + np.where(table.time == 11, 12 * table.x1, 0)
    findings = backtest(table, task="task", response="y", shots=[1], order="time").findings
    assert any(sentence.startswith("Transfer hurts at k = 1") for sentence in findings)


def test_a_task_that_the_fit_cannot_do_without_is_reported():
    table = simulated(5).assign(rare=lambda t: 1.0 * (t.index == 0))
    with pytest.warns(DataWarning, match="Task '0' is not scored.*'rare' is constant"):
        assert backtest(table, **ROLES, shared=["rare"], shots=[1]).table.tasks[0] == 4


@pytest.mark.parametrize(
    ("tasks", "options", "message"),
    [
        (2, {}, "at least three tasks"),
        (4, {"shots": [8]}, "shots from 0 to 7"),
        (4, {"level": 90}, "level must lie between 0 and 1"),
        (4, {"order": "day"}, "Row 0 of column 'day' holds 'Monday'"),
    ],
)
def test_bad_options_are_named(tasks, options, message):
    with pytest.raises(ValueError, match=message):
        backtest(simulated(tasks).assign(day="Monday"), **ROLES, **options)
