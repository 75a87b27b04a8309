"""The best study on a grid of n and k. At each point, the right M has a closed form."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from metabounds.tasks.forecasting import LARGEST_SIZE, Forecast
from metabounds.tasks.model import FittedModel

MOST_TASKS = 10**7
# Every size up to 100, then steps of 2%.
CANDIDATES = np.unique([*range(100), *np.geomspace(100, LARGEST_SIZE, 234).round()])


class Costs(NamedTuple):
    task: float
    point: float
    shot: float


@dataclass(frozen=True)
class Study:
    """M tasks of n points, and k shots on the new task."""

    M: int
    n: int
    k: int
    cost: float
    rmse: float


def fewest_tasks(model: FittedModel) -> int:
    """Below this, the variances are too rough for a first-order forecast."""
    return max(5, 2 * len(model.columns.varying))


class Grid:
    def __init__(self, errors: Forecast, costs: Costs, shots: int | None) -> None:
        self.n, self.k = CANDIDATES[1:], CANDIDATES if shots is None else np.array([shots])
        self.floor, self.mean, self.variances = errors.parts(self.n, self.k)
        self.task_prices = costs.task + costs.point * self.n[:, None]
        self.shot_prices = costs.shot * self.k

    def pick(self, M: Any, allowed: Any, by_cost: bool) -> Study:
        M = np.where(allowed, M, 2)
        cost = M * self.task_prices + self.shot_prices
        rmse = np.sqrt(self.floor + self.mean / M + self.variances / (M - 1))
        keys = (rmse, cost) if by_cost else (cost, rmse)  # the last key leads
        first = np.lexsort([*map(np.ravel, keys), ~allowed.ravel()])[0]
        at = np.unravel_index(first, M.shape)
        sizes = int(M[at]), int(self.n[at[0]]), int(self.k[at[1]])
        return Study(*sizes, cost=float(cost[at]), rmse=float(rmse[at]))


def best_within(
    errors: Forecast, costs: Costs, budget: float, shots: int | None, least_M: int
) -> Study:
    grid = Grid(errors, costs, shots)
    M = np.minimum(np.floor((budget - grid.shot_prices) / grid.task_prices + 1e-9), MOST_TASKS)
    # A study whose data cannot pin the model down has an enormous forecast.
    usable = grid.mean + grid.variances < 1e6 * grid.floor
    if not (allowed := usable & (least_M <= M)).any():
        least = (least_M * grid.task_prices + grid.shot_prices)[usable].min(initial=np.inf)
        raise ValueError(
            f"The budget is too small: the least study of {least_M} tasks costs {least:g}."
        )
    return grid.pick(M, allowed, by_cost=False)


def cheapest_for(
    errors: Forecast, costs: Costs, target_rmse: float, shots: int | None, least_M: int
) -> Study | None:
    grid = Grid(errors, costs, shots)
    room = min(target_rmse, 1e150) ** 2 - grid.floor
    mean, variances = (
        part / np.where(room > 0, room, np.nan) for part in (grid.mean, grid.variances)
    )
    # The larger root of mean / M + variances / (M - 1) = 1.
    middle = np.minimum(1 + mean + variances, 1e100) / 2
    M = np.maximum(np.ceil(middle + np.sqrt(np.maximum(middle**2 - mean, 0))), least_M)
    allowed = (room > 0) & (middle <= MOST_TASKS) & (M <= MOST_TASKS)
    return grid.pick(M, allowed, by_cost=True) if allowed.any() else None
