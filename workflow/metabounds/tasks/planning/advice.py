"""A plan in words, ending on what to do."""

import math

import numpy as np

from metabounds.tasks.planning.forecasting import LARGEST_SIZE, Forecast
from metabounds.tasks.planning.search import CANDIDATES, Study

FEW_TASKS = 20


def caveats(best: Study | None, now: tuple[int, int]) -> str:
    (M, n), sentences = now, ""
    if M < FEW_TASKS:
        sentences += f"These figures rest on only {M} tasks, so take them as rough. "
    if best and max(best.n, best.k) > 2 * n:
        sentences += (
            f"The plan assumes that the model holds well past the {points(n)} of your tasks. "
        )
    return sentences


def points(number: float) -> str:
    return "1 point" if number == 1 else f"{number:,.0f} points"


def floor(errors: Forecast, k: int) -> float:
    return math.sqrt(errors.parts([1], [k]).floor.item())


def about_floor(errors: Forecast, k: int) -> str:
    return (
        f"With {points(k)} from the new task, no amount of data on other tasks brings its "
        f"typical error below {floor(errors, k):.4g}."
    )


def instruction(study: Study) -> str:
    return (
        f"collect {study.M:,} tasks of {points(study.n)} each, and {points(study.k)} from the "
        f"new task: that costs {study.cost:,.10g}, and its predictions will typically be off by "
        f"{study.rmse:.4g}."
    )


def for_budget(errors: Forecast, best: Study, budget: float) -> str:
    return f"{about_floor(errors, best.k)} To get the most from {budget:,.10g}, {instruction(best)}"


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
    needed = CANDIDATES[np.sqrt(errors.parts([1], CANDIDATES).floor) < target]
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
    return (
        f"{about_floor(errors, k)} With your {M:,} tasks it is {present:.4g}. If you can double "
        f"one thing, {step}: the typical error then falls to {after:.4g}."
    )
