"""The best study on a grid of n and k. At each point, the right M has a closed form."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from metabounds.tasks.model import FittedModel
from metabounds.tasks.planning.forecasting import LARGEST_SIZE, Forecast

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
        self.n = CANDIDATES[errors.least_n <= CANDIDATES]
        self.k = CANDIDATES if shots is None else np.array([shots])
        self.parts = errors.parts(self.n, self.k)
        self.task_prices = costs.task + costs.point * self.n[:, None]
        self.shot_prices = costs.shot * self.k

    def pick(self, M: Any, allowed: Any, by_cost: bool) -> Study:
        M = np.where(allowed, M, 2)
        cost = M * self.task_prices + self.shot_prices
        rmse = np.sqrt(self.parts.total(M))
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
    if not (allowed := np.broadcast_to(least_M <= M, grid.parts.mean.shape)).any():
        least = (least_M * grid.task_prices + grid.shot_prices).min()
        raise ValueError(
            f"The budget is too small: the least study of {least_M} tasks costs {least:g}."
        )
    return grid.pick(M, allowed, by_cost=False)


def cheapest_for(
    errors: Forecast, costs: Costs, target_rmse: float, shots: int | None, least_M: int
) -> Study | None:
    grid = Grid(errors, costs, shots)
    parts = grid.parts
    room = min(target_rmse, 1e150) ** 2 - parts.floor

    def over(part: Any, space: Any) -> Any:
        return np.minimum(part / np.where(space > 0, space, np.nan), 1e100)

    # The larger root of mean / M + variances / (M - 1) = room, unless the cap gives a smaller M.
    middle = (1 + over(parts.mean + parts.variances, room)) / 2
    root = middle + np.sqrt(np.maximum(middle**2 - over(parts.mean, room), 0))
    M = np.maximum(np.ceil(np.fmin(root, over(parts.mean, room - parts.cap))), least_M)
    allowed = M <= MOST_TASKS
    return grid.pick(M, allowed, by_cost=True) if allowed.any() else None
