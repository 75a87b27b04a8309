"""The best sound study on a grid of n and k. At each point, the right M has a closed form."""

from dataclasses import dataclass
from math import nan
from typing import Any, NamedTuple

import numpy as np

from metabounds.tasks.planning import soundness
from metabounds.tasks.planning.forecasting import Forecast
from metabounds.tasks.planning.moments import LARGEST_SIZE
from metabounds.tasks.planning.ranges import range_factors

MOST_TASKS = 10**7
# Every size up to 100, then steps of 2%.
CANDIDATES = np.unique([*range(100), *np.geomspace(100, LARGEST_SIZE, 234).round()])


class Costs(NamedTuple):
    task: float
    point: float
    shot: float


@dataclass(frozen=True)
class Study:
    """M tasks of n points, and k shots on the new task.

    Parameters
    ----------
    M, n, k : int
        The tasks, the points of each, and the points of the new task.
    cost : float
        Of all of them.
    rmse : float
        The forecast root mean squared error, in the response's own units.
    rmse_lower, rmse_upper : float
        Its 90% range, as the pilot data only estimates the model.

    Examples
    --------
    >>> Study(M=20, n=5, k=10, cost=110, rmse=1.2).k
    10
    """

    M: int
    n: int
    k: int
    cost: float
    rmse: float
    rmse_lower: float = nan
    rmse_upper: float = nan


class Grid:
    """Arrays have n on the first axis and k on the second."""

    def __init__(self, errors: Forecast, costs: Costs, shots: int | None) -> None:
        self.errors, self.costs = errors, costs
        self.n = CANDIDATES[soundness.fewest_points(errors) <= CANDIDATES]
        self.k = CANDIDATES if shots is None else np.array([shots])
        self.parts = errors.parts(self.n, self.k)
        self.least_M = soundness.least_tasks(errors, self.n, shots)[:, None]
        self.task_prices = costs.task + costs.point * self.n[:, None]
        self.shot_prices = costs.shot * self.k

    def best_within(self, budget: float) -> Study | None:
        """None if the budget buys a study that can be fitted, but no sound one."""
        tasks = soundness.fewest_tasks(self.errors.model)
        task_price = self.costs.task + self.costs.point * self.errors.least_n
        if (budget - self.shot_prices.min()) / task_price + 1e-9 < tasks:
            smallest = self.smallest()
            raise ValueError(
                f"The budget is too small: the least study to rely on, of {smallest.M:,} tasks of "
                f"{smallest.n:,} points, costs {smallest.cost:,.10g}."
            )
        M = np.minimum(np.floor((budget - self.shot_prices) / self.task_prices + 1e-9), MOST_TASKS)
        allowed = self.least_M <= M
        return self._pick(M, allowed, by_cost=False) if allowed.any() else None

    def cheapest_for(self, target_rmse: float) -> Study | None:
        parts = self.parts
        room = self.errors.own_units.inverse(min(target_rmse, 1e100) ** 2) - parts.floor

        def over(part: Any, space: Any) -> Any:
            return np.minimum(part / np.where(space > 0, space, np.nan), 1e100)

        # The larger root of mean / M + variances / (M - 1) = room, unless the cap gives less.
        middle = (1 + over(parts.mean + parts.variances, room)) / 2
        root = middle + np.sqrt(np.maximum(middle**2 - over(parts.mean, room), 0))
        M = np.maximum(np.ceil(np.fmin(root, over(parts.mean, room - parts.cap))), self.least_M)
        allowed = M <= MOST_TASKS
        return self._pick(M, allowed, by_cost=True) if allowed.any() else None

    def smallest(self) -> Study:
        """The cheapest sound study, whatever its error."""
        M = np.broadcast_to(self.least_M, self.parts.mean.shape)
        return self._pick(M, np.ones(M.shape, bool), by_cost=True)

    def _pick(self, M: Any, allowed: Any, by_cost: bool) -> Study:
        M = np.where(allowed, M, 2)
        cost = M * self.task_prices + self.shot_prices
        rmse = np.sqrt(self.errors.own_units(self.parts.total(M)))
        keys = (rmse, cost) if by_cost else (cost, rmse)  # the last key leads
        first = np.lexsort([*map(np.ravel, keys), ~allowed.ravel()])[0]
        at = np.unravel_index(first, M.shape)
        sizes = int(M[at]), int(self.n[at[0]]), int(self.k[at[1]])
        lower, upper = (rmse[at] * end.item() for end in range_factors(self.errors, sizes[2:]))
        return Study(*sizes, *map(float, (cost[at], rmse[at], lower, upper)))
