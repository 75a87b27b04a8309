"""From the outcomes of a statement's checks to its row in the audit."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from metabounds.bounds.audit.checks import Outcome

AS_PRINTED, CORRECTED = "as printed", "corrected"
IN_SIZES, IN_VARIANCES = "as a rate in the sizes with k >= d", "uniformly in the variances"
ARXIV, ICLR = "arXiv v1", "ICLR 2021"
BOTH_VERSIONS, OURS = (ARXIV, ICLR), ()


class Check(NamedTuple):
    """`relied_on` marks what the library offers as valid, so that its failure is a fault.

    `versions` are those of the paper that print this form. Our own forms are in neither.
    """

    statement: str
    form: str
    outcome: Outcome
    relied_on: bool = True
    versions: Sequence[str] = BOTH_VERSIONS


def verdict(printed: Sequence[Check]) -> str:
    passed = [check.form for check in printed if not check.outcome.violations]
    if len(passed) == len(printed):
        return "no violation found" + (", as a rate" if passed == [IN_SIZES] else "")
    if IN_SIZES in passed:
        return f"violated, except {IN_SIZES}"
    return "violated in part" if passed else "violated as printed"


def row(checks: Sequence[Check]) -> dict[str, Any]:
    """The counts and the counterexample are of arXiv v1. The evidence has every form."""
    printed, revised = ([c for c in checks if version in c.versions] for version in BOTH_VERSIONS)
    failures = (check.outcome.counterexample for check in printed if check.outcome.violations)
    evidence = (
        f"{form}: {outcome.violations} violations in {outcome.cases} cases, "
        f"{outcome.informative_cases} informative, ratio up to {outcome.tightest_ratio:.3g}"
        for _, form, outcome, *_ in checks
    )
    return {
        "statement": checks[0].statement,
        "verdict": verdict(printed),
        "cases": sum(check.outcome.cases for check in printed),
        "tightest_ratio": float(f"{max(check.outcome.tightest_ratio for check in printed):.4g}"),
        "counterexample": next(failures, ""),
        "evidence": "; ".join(evidence),
        "informative_cases": sum(check.outcome.informative_cases for check in printed),
        "iclr_verdict": verdict(revised),
    }


def rows(checks: Sequence[Check]) -> list[dict[str, Any]]:
    """One row for each statement. A violation of a bound that we rely on is an error."""
    for statement, form, outcome, relied_on, _ in checks:
        if relied_on and outcome.violations:
            raise ValueError(f"{statement}, {form}, is violated: {outcome.counterexample}.")
    statements = dict.fromkeys(check.statement for check in checks)
    return [row([check for check in checks if check.statement == name]) for name in statements]
