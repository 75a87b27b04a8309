from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from tasks.examples import POPULATION, ROLES, simulated

from metabounds.tasks import fit, forecast, plan, predict
from metabounds.tasks.planning.forecasting import Forecast

COSTS = {"task_cost": 6, "point_cost": 1, "shot_cost": 9}


@pytest.fixture(scope="module")
def model():
    pilot = fit(simulated(200, 50), **ROLES)
    return replace(pilot, noise_variance=1.0, _task_factor=POPULATION.task_factor)


@pytest.mark.parametrize(("M", "n", "k"), [(10, 5, 0), (10, 5, 3), (40, 4, 12), (7, 50, 20)])
def test_the_forecast_matches_the_closed_form_for_intercepts(M, n, k):
    found = fit(simulated(), task="task", response="y")
    task, noise = found.task_covariance.iloc[0, 0], found.noise_variance
    kept = noise / (noise + k * task)
    # Prasad and Rao 1990, with the variances' covariance from balanced analysis of variance.
    between = noise + n * task
    noise_doubt = 2 * noise**2 / (n - 1)
    task_doubt = (2 * between**2 + noise_doubt) / n**2
    ratio_doubt = noise**2 * task_doubt + task**2 * noise_doubt + 2 * task * noise * noise_doubt / n
    third = k * ratio_doubt / (noise + k * task) ** 3 / (M - 1)
    expected = noise + task * kept + kept**2 * between / (M * n) + third
    assert forecast(found, M=M, n=n, k=k) ** 2 == pytest.approx(expected, rel=1e-4)


@pytest.mark.filterwarnings("ignore::metabounds.tasks.DataWarning")
def test_the_forecast_matches_studies_that_refit_the_variances(model):
    errors = []
    for seed in range(100):
        refitted, new = fit(simulated(15, 6, seed), **ROLES), simulated(2000, 3, 1000 + seed)
        support, query = new[new.index % 3 < 2], new[2::3]
        errors.append(np.mean((predict(refitted, support, query).rows.prediction - query.y) ** 2))
    margin = 4 * np.std(errors) / np.sqrt(len(errors))
    assert forecast(model, M=15, n=6, k=2) ** 2 == pytest.approx(np.mean(errors), abs=margin)
    assert forecast(model, M=10**6, n=6, k=2) ** 2 < np.mean(errors) - margin


def test_the_search_matches_brute_force(model):
    parts = Forecast(model).parts(range(1, 100), range(40))
    errors = {M: np.sqrt(parts.total(M)) for M in range(5, 50)}
    studies = [
        (M * (6 + n) + 9 * k, errors[M][n - 1, k])
        for M, n, k in product(errors, range(2, 60), range(35))
    ]
    best = plan(model, budget=300, **COSTS).best
    assert best.rmse == pytest.approx(min(rmse for cost, rmse in studies if cost <= 300))
    assert best.cost == best.M * (6 + best.n) + 9 * best.k <= 300
    cheapest = plan(model, target_rmse=1.12, **COSTS).best
    assert cheapest.cost == min(cost for cost, rmse in studies if rmse <= 1.12)


def test_a_target_below_a_floor_is_out_of_reach(model):
    below_noise, few_shots = plan(model, target_rmse=0.9), plan(model, target_rmse=1.1, shots=2)
    assert below_noise.best is few_shots.best is None
    assert "out of reach: noise alone causes an error of 1." in below_noise.advice
    assert "out of reach. With 2 points" in few_shots.advice


def test_more_data_never_raises_the_forecast(model):
    table = plan(model).forecasts.set_index(["M", "n", "k"]).sort_index()
    assert (table.rmse > table.floor_rmse).all()
    assert (np.diff(table.rmse.unstack("k"), axis=1) < 0).all()
    assert (np.diff(table.rmse.unstack("M"), axis=1) < 0).all()


def test_the_forecast_does_not_depend_on_the_features_units():
    table = simulated()
    years = table.assign(x1=2000 + 1e-3 * table.x1)
    plain, other = (forecast(fit(data, **ROLES), M=9, n=4, k=2) for data in (table, years))
    assert other == pytest.approx(plain, rel=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 3}, "budget is too small"),
        ({"budget": 100, "target_rmse": 2}, "not both"),
        ({"budget": 100, "point_cost": 0}, "above zero"),
        ({"shots": 10**6}, "past the limit"),
    ],
)
def test_bad_options_are_named(model, options, message):
    with pytest.raises(ValueError, match=message):
        plan(model, **options)


def test_many_shots_still_help_after_a_singular_fit():
    table = simulated(6, 5)
    table["y"] -= table.groupby("task").y.transform("mean")
    singular = fit(table, task="task", response="y")
    excess = forecast(singular, M=6, n=5, k=1000) ** 2 / singular.noise_variance - 1
    assert singular.singular
    assert excess < 1 / 30 + 2 / 1000  # the pooled mean's error, and at most the shots' own


def test_no_study_is_offered_that_cannot_be_fitted(model):
    assert plan(model, budget=100, shots=0).best.n == 2
    with pytest.raises(ValueError, match="n = 1 cannot be fitted"):
        forecast(model, M=100, n=1, k=1)
