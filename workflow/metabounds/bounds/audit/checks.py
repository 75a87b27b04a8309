"""Three ways to try a statement: as an inequality, as an identity, and as a rate."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

ROUNDING = 1e-8
NEGLIGIBLE_BITS = 1e-12
DIVERGENT_GROWTH = 2.0  # over two steps of a sequence, in which its parameter moves 16-fold


class Case(NamedTuple):
    """The statement says left <= right, or left = right, or left = O(right)."""

    label: str
    left: float
    right: float

    @property
    def ratio(self) -> float:
        if self.right == 0:
            return math.inf if self.left > 0 else 0.0
        return self.left / self.right


class Outcome(NamedTuple):
    cases: int
    violations: int
    tightest_ratio: float
    counterexample: str


def judge(cases: Sequence[Case], failures: Sequence[Case]) -> Outcome:
    if not cases:
        raise ValueError("A check without cases cannot fail.")
    # The simplest cases come first, so that a reader can redo the counterexample.
    shown = [f"{case.label}: {case.left:.6g} against {case.right:.6g}" for case in failures[:1]]
    return Outcome(len(cases), len(failures), max(case.ratio for case in cases), "".join(shown))


def inequality(cases: Iterable[Case], slack: float = 0) -> Outcome:
    tried = list(cases)
    return judge(tried, [c for c in tried if not c.left <= c.right * (1 + ROUNDING) + slack])


def identity(cases: Iterable[Case], tolerance: float = ROUNDING) -> Outcome:
    tried = list(cases)
    return judge(tried, [c for c in tried if not math.isclose(c.left, c.right, rel_tol=tolerance)])


def rate(sequences: Mapping[str, Sequence[Case]]) -> Outcome:
    """A rate fails if left / right still grows at the end of a sequence."""
    failures = [
        cases[-1]._replace(label=f"the ratio diverges as {name}, at {cases[-1].label}")
        for name, cases in sequences.items()
        if not cases[-1].ratio <= DIVERGENT_GROWTH * cases[-3].ratio
    ]
    return judge([case for cases in sequences.values() for case in cases], failures)
