"""Confidence intervals for a mean over runs."""

from typing import Any

import numpy as np
from scipy.special import stdtrit


def interval(mean: Any, standard_error: Any, runs: Any) -> tuple[Any, Any]:
    """Student's 95% interval for the logarithm of the mean, which keeps a risk above zero."""
    factor = np.exp(stdtrit(runs - 1, 0.975) * standard_error / mean)
    return mean / factor, mean * factor


def error_bars(rows: Any) -> tuple[Any, Any]:
    """The interval of each row's risk, as distances from it."""
    low, high = interval(rows.risk, rows.standard_error, rows.runs)
    return rows.risk - low, high - rows.risk
