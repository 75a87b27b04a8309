import numpy as np
import pandas as pd
import pytest

from metabounds.tasks import DataWarning, FittedModel, backtest, fit, predict
from metabounds.tasks.backtesting import holdout
from metabounds.tasks.prediction.calibration import scales, summarise

FORMULA = "y ~ 1 + (1 | task)"
pytestmark = pytest.mark.filterwarnings("ignore:Task .* does not look like")


def walks(tasks, seed, points=8):
    """Random walks, of which the first rows say too little on the later ones."""
    rng = np.random.default_rng(seed)
    y = 3 * rng.normal(size=(tasks, 1)) + rng.normal(size=(tasks, points)).cumsum(axis=1)
    task, time = np.indices(y.shape)
    return pd.DataFrame({"task": task.ravel(), "time": time.ravel(), "y": y.ravel()})


def coverage(model, table, k, level):
    query = table[table.time >= k]
    rows = predict(model, table[table.time < k], query, level=level).rows
    return query.y.between(rows.lower, rows.upper).mean()


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    path = tmp_path_factory.mktemp("calibrated") / "model.json"
    fit(walks(600, 0), formula=FORMULA, calibrate=True, order="time").save(path)
    return FittedModel.load(path)


@pytest.mark.parametrize(("k", "level"), [(1, 0.9), (4, 0.9), (4, 0.5), (7, 0.97)])
def test_calibrated_intervals_cover_fresh_tasks(calibrated, k, level):
    standard_error = np.sqrt(level * (1 - level) / calibrated.tasks)
    found = coverage(calibrated, walks(3000, 1), k, level)
    assert found == pytest.approx(level, abs=3 * standard_error)


def test_the_scale_depends_on_the_order(calibrated):
    at_random = fit(walks(600, 0), formula=FORMULA, calibrate=True)
    assert coverage(at_random, walks(3000, 1), 4, 0.9) < 0.8


def test_calibration_narrows_intervals_too():
    def spiky(seed):
        table = walks(400, seed)
        return table.assign(y=np.where(table.index % 37 == 0, 30, 1) * table.y.diff().fillna(0))

    models = [fit(spiky(0), formula=FORMULA, calibrate=choice) for choice in (False, True)]
    plain, scaled = (coverage(model, spiky(1), 0, 0.9) for model in models)
    assert (plain > 0.97, scaled) == (True, pytest.approx(0.9, abs=0.025))


def test_every_task_weighs_the_same():
    errors, tasks = np.array([5.0] * 98 + [1, 2]), np.array([0] * 98 + [1, 2])
    assert scales(summarise({3: (errors, tasks)}, None), 3, 0.5) == 2


def test_past_the_largest_k_its_scale_is_used(calibrated):
    long = walks(1, 2, points=30)
    with pytest.warns(DataWarning, match="only up to k = 7"):
        rows = predict(calibrated, long, long[:1]).rows
    scale, noise_sd = scales(calibrated._calibration, 7, 0.9), calibrated.noise_variance**0.5
    assert (rows.upper - rows.prediction)[0] == pytest.approx(
        scale * noise_sd * (31 / 30) ** 0.5, 1e-3
    )


def test_too_few_tasks_for_the_level_are_reported():
    with pytest.warns(DataWarning, match="5 tasks, too few for levels above 83%"):
        model = fit(walks(5, 0), formula=FORMULA, calibrate=True)
    with pytest.warns(DataWarning, match="too few for 90% intervals, which take 9"):
        predict(model, None, walks(1, 1))
    with pytest.raises(ValueError, match="order only to calibrate"):
        fit(walks(5, 0), formula=FORMULA, order="time")


def test_the_backtest_shows_both_coverages_and_advises():
    result = backtest(walks(300, 0), formula=FORMULA, shots=[4], order="time")
    assert result.table.coverage[0] < 0.8
    assert result.table.calibrated_coverage[0] == pytest.approx(0.9, abs=0.02)
    assert any(s.startswith("Fit with --calibrate --order time: at k = 4") for s in result.findings)


def test_a_task_takes_no_part_in_its_own_calibration(monkeypatch):
    found, original = [], holdout.calibrations_without
    monkeypatch.setattr(
        holdout, "calibrations_without", lambda *given: found.append(original(*given)) or found[-1]
    )
    table = walks(5, 0)
    for factor in 1, 50:
        changed = table.assign(y=table.y * np.where(table.task == 2, factor, 1))
        backtest(changed, formula=FORMULA, shots=[2])
    before, after = np.array([[each.quantiles[0] for each in run] for run in found])
    assert np.isclose(before, after, atol=1e-3).all(axis=1).tolist() == [0, 0, 1, 0, 0]
