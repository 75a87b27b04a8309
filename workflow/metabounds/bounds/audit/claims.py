"""An inequality of the paper, and the search that puts it on trial."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from metabounds.bounds.assumptions import OutsideAssumptions
from metabounds.bounds.audit.checks import Case, judge
from metabounds.bounds.audit.search import Point, Space, explore, simplify
from metabounds.bounds.audit.verdicts import BOTH_VERSIONS, Check


class Labelled(Protocol):
    label: str


P = TypeVar("P", bound=Labelled)


@dataclass(frozen=True)
class Claim(Generic[P]):
    """`sides` returns (left, right), of which the statement says left <= right.

    `known` is a counterexample that the docs work through, as settings of the first space.
    """

    statement: str
    form: str
    sides: Callable[[P], tuple[float, float]]
    relied_on: bool = True
    versions: Sequence[str] = BOTH_VERSIONS
    known: Mapping[str, Any] | None = None


class Trial(Generic[P]):
    """Claims share the random starts, whose exact quantities are computed once.

    In each space there are `cases` starts, and as many steps of climbing for each claim.
    """

    def __init__(self, spaces: Sequence[Space[P]], cases: int, rng: np.random.Generator) -> None:
        self.steps, self.seed = cases, int(rng.integers(2**62))
        self.starts = {
            space: {p: space.problem(p) for p in (space.draw(rng) for _ in range(self.steps))}
            for space in spaces
        }

    def problems(self) -> list[P]:
        return [problem for starts in self.starts.values() for problem in starts.values()]

    def measure(self, claim: Claim[P], space: Space[P], point: Point) -> Case | None:
        problem = self.starts[space].get(point) or space.problem(point)
        try:
            return Case(problem.label, *map(float, claim.sides(problem)))
        except OutsideAssumptions:
            return None

    def search(self, claim: Claim[P]) -> Iterator[tuple[Space[P], Point, Case]]:
        rng = np.random.default_rng(self.seed)
        for space, starts in self.starts.items():
            measure = partial(self.measure, claim, space)
            for point, case in explore(space, measure, [space.plainest, *starts], self.steps, rng):
                if case is not None:
                    yield space, point, case

    def check(self, claim: Claim[P]) -> Check:
        found = list(self.search(claim))
        if claim.known is not None:
            space = next(iter(self.starts))
            point = space.point(**claim.known)
            found[:0] = [(space, point, c) for c in [self.measure(claim, space, point)] if c]
        failures = [case for _, _, case in found if case.violated]
        if failures and claim.known is None:
            space, point, case = next(entry for entry in found if entry[2].violated)
            *_, (_, failures[0]) = simplify(space, partial(self.measure, claim, space), point, case)
        outcome = judge([case for _, _, case in found], failures)
        return Check(claim.statement, claim.form, outcome, claim.relied_on, claim.versions)
