"""A plan in words, ending on what to do."""

import math

import numpy as np

from metabounds.tasks.planning.forecasting import Forecast
from metabounds.tasks.planning.moments import LARGEST_SIZE
from metabounds.tasks.planning.own_units import has_pole
from metabounds.tasks.planning.ranges import RANGE_LEVEL, range_factors
from metabounds.tasks.planning.search import CANDIDATES, Study
from metabounds.tasks.planning.soundness import fewest_points

FEW_TASKS = 20
NOTABLE_RATIO = 0.9


def caveats(errors: Forecast, best: Study | None, now: tuple[int, int]) -> str:
    (M, n), sentences = now, ""
    if M < FEW_TASKS:
        sentences += f"These figures rest on only {M} tasks, so take them as rough. "
    if has_pole(errors.own_units.transform):
        sentences += "In this response's own units, rare errors can be far above these figures. "
    if best and max(best.n, best.k) > 2 * n:
        sentences += (
            f"The plan assumes that the model holds well past the {points(n)} of your tasks. "
        )
    if best and best.k > 2 * n:
        sentences += "If a new task cannot give so many, set --shots, or raise --shot-cost. "
    return sentences


def points(number: float) -> str:
    return "1 point" if number == 1 else f"{number:,.0f} points"


def floor(errors: Forecast, k: int) -> float:
    return math.sqrt(errors.floor([k]).item())


def about_floor(errors: Forecast, k: int) -> str:
    return (
        f"With {points(k)} from the new task, no amount of data on other tasks brings its "
        f"typical error below {floor(errors, k):.4g}."
    )


def in_range(lower: float, upper: float) -> str:
    return f"({RANGE_LEVEL:.0%} range: {lower:.4g} to {upper:.4g})"


def instruction(study: Study) -> str:
    return (
        f"collect {study.M:,} tasks of {points(study.n)} each, not counting the pilot's, "
        f"and {points(study.k)} from the new task: that costs {study.cost:,.10g}, and its "
        f"predictions will typically be off by {study.rmse:.4g} "
        f"{in_range(study.rmse_lower, study.rmse_upper)}."
    )


def for_budget(errors: Forecast, best: Study, budget: float) -> str:
    return f"{about_floor(errors, best.k)} To get the most from {budget:,.10g}, {instruction(best)}"


def about_few_shots(errors: Forecast, best: Study) -> str:
    """The least sound number of tasks can use up a small budget."""
    more = best.k + 5
    if (after := math.sqrt(errors(best.M, [best.n], [more]).item())) > NOTABLE_RATIO * best.rmse:
        return ""
    return (
        f"The budget leaves little for the new task: {points(more)} of it would give {after:.4g}. "
    )


def for_small_budget(errors: Forecast, smallest: Study, budget: float) -> str:
    shots = f"with {points(smallest.k)}" if smallest.k else "before any point"
    return (
        f"A budget of {budget:,.10g} buys no study to rely on. To tell the noise from the "
        f"differences between tasks, each task needs at least {points(fewest_points(errors))}, "
        "and with too few tasks the intervals come out too narrow. The least that will do is "
        f"{smallest.M:,} tasks of {points(smallest.n)}, which costs {smallest.cost:,.10g} "
        f"{shots} of the new task. Raise the budget, or let fewer coefficients vary."
    )


def for_target(
    errors: Forecast, best: Study | None, target: float, shots: int | None, now: tuple[int, int]
) -> str:
    if best:
        sizes = CANDIDATES if shots is None else np.array([shots])
        enough = sizes[np.sqrt(errors(now[0], [now[1]], sizes)[0]) <= target]
        sentences = f"{about_floor(errors, best.k)} Starting from nothing, {instruction(best)}"
        if not len(enough):
            return sentences
        return (
            f"{sentences} If you keep the tasks that you have, just collect {points(enough[0])} "
            "from the new task."
        )
    opening = f"An error of {target:g} is out of reach"
    needed = CANDIDATES[np.sqrt(errors.floor(CANDIDATES)) < target]
    if shots is not None and len(needed) and needed[0] > shots:
        return (
            f"{opening}. {about_floor(errors, shots)} Collect at least {points(needed[0])} "
            "from the new task, or accept a larger error."
        )
    return (
        f"{opening}: noise alone causes an error of {math.sqrt(errors.noise):.4g}. Aim above "
        f"{floor(errors, LARGEST_SIZE if shots is None else shots):.4g}, or find features that "
        "explain more of the response."
    )


def for_next_step(errors: Forecast, now: tuple[int, int], k: int) -> str:
    (M, n), more_shots = now, min(max(2 * k, 1), LARGEST_SIZE)
    present = math.sqrt(errors(M, [n], [k]).item())
    options = {
        f"take {points(more_shots)} from the new task, not {k:,}": (M, [n], [more_shots]),
        f"collect {2 * M:,} tasks, not {M:,}": (2 * M, [n], [k]),
        f"collect {points(2 * n)} of each task, not {n:,}": (M, [2 * n], [k]),
    }
    after, step = min((math.sqrt(errors(*sizes).item()), step) for step, sizes in options.items())
    ends = (present * factor.item() for factor in range_factors(errors, [k]))
    return (
        f"{about_floor(errors, k)} With your {M:,} tasks it is {present:.4g} {in_range(*ends)}. "
        f"If you can double one thing, {step}: the typical error then falls to {after:.4g}."
    )
