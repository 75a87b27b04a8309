"""How to split effort between tasks, points for each task, and shots on the new task."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from metabounds.arguments import count, non_negative, positive
from metabounds.tasks.model import FittedModel
from metabounds.tasks.planning import advice
from metabounds.tasks.planning.forecasting import LARGEST_SIZE, Forecast
from metabounds.tasks.planning.search import Costs, Study, best_within, cheapest_for, fewest_tasks

SHOWN_SHOTS = (0, 1, 2, 3, 5, 10, 20, 50, 100)


@dataclass(frozen=True)
class Plan:
    """`best` is None without a budget or a target, and when the target is out of reach."""

    forecasts: pd.DataFrame  # M, n, k, rmse, floor_rmse, noise_rmse, current
    best: Study | None
    advice: str


def size(name: str, value: int, least: int) -> int:
    if count(name, value, least) > LARGEST_SIZE:
        raise ValueError(f"{name} is {value:,}, past the limit of {LARGEST_SIZE:,}.")
    return int(value)


def forecast(model: FittedModel, *, M: int, n: int, k: int) -> float:
    """The root mean squared error on a new task with k shots, after fitting M tasks of n rows."""
    sizes, errors = (count("M", M, 2), [size("n", n, 1)], [size("k", k, 0)]), Forecast(model)
    if n < errors.least_n:
        raise ValueError(
            f"A study with n = {n} cannot be fitted. It takes {errors.least_n} or more."
        )
    return float(np.sqrt(errors(*sizes).item()))


def plan(
    model: FittedModel,
    *,
    budget: float | None = None,
    target_rmse: float | None = None,
    task_cost: float = 0,
    point_cost: float = 1,
    shot_cost: float = 1,
    shots: int | None = None,
) -> Plan:
    """Forecast the error on a new task, and find the best study for a budget or for a target.

    A study costs M task_cost + M n point_cost + k shot_cost. `shots` fixes k.
    """
    if budget is not None and target_rmse is not None:
        raise ValueError("Give a budget or a target error, not both.")
    prices = {"task_cost": task_cost, "point_cost": point_cost, "shot_cost": shot_cost}
    costs = Costs(*(non_negative(name, price) for name, price in prices.items()))
    positive("The cost of a task and one point", task_cost + point_cost)
    shots = None if shots is None else size("shots", shots, 0)

    errors, least_M = Forecast(model), fewest_tasks(model)
    now = model.tasks, int(np.clip(round(model.rows / model.tasks), errors.least_n, LARGEST_SIZE))
    best = None
    if budget is not None:
        best = best_within(errors, costs, positive("budget", budget), shots, least_M)
        sentences = advice.for_budget(errors, best, budget)
    elif target_rmse is not None:
        best = cheapest_for(errors, costs, positive("target_rmse", target_rmse), shots, least_M)
        sentences = advice.for_target(errors, best, target_rmse, shots, now)
    else:
        sentences = advice.for_next_step(errors, now, 5 if shots is None else shots)
    shown = sorted({*SHOWN_SHOTS, shots or 0, best.k if best else 0})
    return Plan(forecast_table(errors, now, shown), best, advice.caveats(best, now) + sentences)


def forecast_table(errors: Forecast, now: tuple[int, int], shots: list[int]) -> pd.DataFrame:
    tables = []
    for more_tasks, more_points in product([1, 2, 10], repeat=2):
        M, n = now[0] * more_tasks, min(now[1] * more_points, LARGEST_SIZE)
        squares: dict[str, Any] = {
            "rmse": errors(M, [n], shots)[0],
            "floor_rmse": errors.parts([n], shots).floor,
            "noise_rmse": errors.noise,
        }
        roots = {name: np.sqrt(value) for name, value in squares.items()}
        tables.append(pd.DataFrame({"M": M, "n": n, "k": shots, **roots, "current": (M, n) == now}))
    return pd.concat(tables).drop_duplicates(["M", "n", "k"], ignore_index=True)
