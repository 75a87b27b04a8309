"""Confidence intervals for a mean over runs."""

from typing import Any

from scipy.special import stdtrit


def half_width(standard_error: Any, runs: Any) -> Any:
    """Half of Student's 95% interval."""
    return stdtrit(runs - 1, 0.975) * standard_error
