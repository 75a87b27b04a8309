"""Look for the problem on which an inequality comes closest to failing.

A problem is built from a few named settings, each of which sits on a ladder of round values. A
point gives each setting's rung. Sizes are whole numbers, and bounds have kinks, plateaus and
regions that they decline, so the search takes random steps and needs no gradient.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from metabounds.bounds.audit.checks import Case

P = TypeVar("P")
Point = tuple[int, ...]
Measure = Callable[[Point], Case | None]  # None where the statement does not cover the problem

MANTISSAS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
CLIMBERS = (8, 4, 2)  # in each round, among which it shares its steps
TIGHT = 0.999
CLEAR_RATIO = 1.01


class Ladder(NamedTuple):
    """The values of one setting, in order, and the one that is simplest to a reader."""

    values: Sequence[Any]
    plainest: Any


def decades(low: float, high: float, plainest: float = 1) -> Ladder:
    """Ten round values a decade."""
    values = (float(f"{mantissa}e{power}") for power in range(-12, 13) for mantissa in MANTISSAS)
    return Ladder([value for value in values if low <= value <= high], plainest)


def sizes(least: int, most: int) -> Ladder:
    """Every whole number up to 12, and round ones from there."""
    values = [*range(least, 13), *map(int, decades(15, most).values)]
    return Ladder([value for value in values if value <= most], least)


def choices(*values: Any) -> Ladder:
    return Ladder(values, values[0])


class Space(Generic[P]):
    """The problems that `build` makes from the settings on the ladders."""

    def __init__(self, build: Callable[..., P], **ladders: Ladder) -> None:
        self.build, self.ladders = build, ladders
        self.tops = np.array([len(ladder.values) - 1 for ladder in ladders.values()])

    def problem(self, point: Point) -> P:
        rungs = zip(self.ladders.items(), point, strict=True)
        return self.build(**{name: ladder.values[rung] for (name, ladder), rung in rungs})

    def point(self, **settings: Any) -> Point:
        """Settings that are not given take their plainest value."""
        ladders = self.ladders.items()
        return tuple(values.index(settings.get(name, plain)) for name, (values, plain) in ladders)

    @cached_property
    def plainest(self) -> Point:
        return self.point()

    def draw(self, rng: np.random.Generator) -> Point:
        """Bounds tend to be tight at plain and at extreme values, so those come up more often."""
        ends = self.tops * rng.integers(2, size=len(self.tops))
        kinds = rng.random(len(self.tops))
        anywhere = rng.integers(self.tops + 1)
        return tuple(
            np.select([kinds < 0.2, kinds < 0.3], [self.plainest, ends], anywhere).tolist()
        )

    def step(self, point: Point, rng: np.random.Generator) -> Point:
        """Move one to three settings, by anything from a rung to the whole ladder."""
        moved = list(point)
        for index in rng.integers(len(point), size=rng.integers(1, 4)):
            top = int(self.tops[index])
            rungs = round(top ** rng.random()) * (1 if rng.random() < 0.5 else -1)
            moved[index] = min(max(moved[index] + rungs, 0), top)
        return tuple(moved)


def height(case: Case | None) -> float:
    """Tight cases tie. A climber then roams where the bound is tight, and not towards one limit."""
    if case is None:
        return -1.0
    # Rounded, so that a path does not turn on last digits, which differ between processors.
    return float(f"{case.ratio:.6g}") if case.violated else round(min(case.ratio, TIGHT), 6)


def explore(
    space: Space[Any],
    measure: Measure,
    starts: Sequence[Point],
    steps: int,
    rng: np.random.Generator,
) -> Iterator[tuple[Point, Case | None]]:
    """Yield each problem tried: the starts, then the climbs from the most promising of them."""
    heights: dict[Point, float] = {}

    def visit(point: Point) -> Iterator[tuple[Point, Case | None]]:
        if point not in heights:
            case = measure(point)
            heights[point] = height(case)
            yield point, case

    for start in starts:
        yield from visit(start)
    ranked = sorted(heights, key=heights.__getitem__, reverse=True)
    # The best starts often share one basin, so the climbers come from ever lower ranks.
    ranks = np.geomspace(1, max(len(ranked) / 4, CLIMBERS[0]), CLIMBERS[0]).astype(int) - 1
    climbers = [ranked[min(rank, len(ranked) - 1)] for rank in ranks]
    for count in CLIMBERS:
        climbers = sorted(climbers, key=heights.__getitem__, reverse=True)[:count]
        for index in list(range(count)) * (steps // (len(CLIMBERS) * count)):
            moved = space.step(climbers[index], rng)
            yield from visit(moved)
            if heights[moved] >= heights[climbers[index]]:
                climbers[index] = moved


def plainer_points(point: Point, plainest: Point) -> Iterator[Point]:
    """Bold moves first. Last come those of two or three settings, for conditions such as k = d."""
    gaps = {index: plainest[index] - rung for index, rung in enumerate(point)}
    gaps = {index: gap for index, gap in gaps.items() if gap}
    rung = {index: 1 if gap > 0 else -1 for index, gap in gaps.items()}
    moves = [{i: round(gap / part) or rung[i]} for part in (1, 2, 8) for i, gap in gaps.items()]
    moves += [{index: rung[index]} for index in gaps]
    for group in [*combinations(gaps, 2), *combinations(list(gaps)[:4], 3)]:
        moves += [{index: amounts[index] for index in group} for amounts in (gaps, rung)]
    for move in moves:
        yield tuple(value + move.get(index, 0) for index, value in enumerate(point))


def simplify(
    space: Space[Any], measure: Measure, point: Point, case: Case
) -> Iterator[tuple[Point, Case]]:
    """Yield the plainest counterexample so far, after each try. Its margin stays visible."""
    least_ratio, tried = min((1 + case.ratio) / 2, CLEAR_RATIO), {point}
    moves = plainer_points(point, space.plainest)
    yield point, case
    while (plainer := next(moves, None)) is not None:
        if plainer not in tried:
            tried.add(plainer)
            found = measure(plainer)
            if found is not None and found.violated and found.ratio >= least_ratio:
                point, case, moves = plainer, found, plainer_points(plainer, space.plainest)
            yield point, case
