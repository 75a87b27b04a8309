"""Refuse the scales at which double precision would give a wrong risk."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from metabounds.arguments import Array

WIDEST_SPAN = 1e10  # an SVD errs by 1e-16 of its largest value, so this leaves six digits
LARGEST_SIZE = 1e100  # squares, and ratios of them, stay far from overflow and underflow

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def require_moderate(name: str, rows: Array) -> None:
    sizes = np.abs(rows.reshape(-1, rows.shape[-1])).max(axis=0, initial=0)
    extreme = (sizes > LARGEST_SIZE) | ((sizes > 0) & (sizes < 1 / LARGEST_SIZE))
    if extreme.any():
        raise ValueError(
            f"Column {extreme.argmax()} of {name} has a size of {sizes[extreme][0]:.0e}, outside "
            f"{1 / LARGEST_SIZE:.0e} to {LARGEST_SIZE:.0e}. Rescale that feature."
        )


def require_resolved(strengths: Array, noise_variance: float) -> None:
    """`strengths` are singular values. Exact zeros come from missing rows, and are harmless."""
    spreads = np.hypot(strengths, np.sqrt(noise_variance))
    weakest = np.where(strengths > 0, spreads, np.inf).min(axis=-1)
    if np.any(spreads.max(axis=-1) / WIDEST_SPAN > weakest):
        raise ValueError(
            f"The signal-to-noise ratio differs between directions by over {WIDEST_SPAN:.0e}, "
            "which double precision cannot resolve. Rescale the features to similar sizes, or "
            "raise the noise variance."
        )


def require_no_cancellation(prior_mean: Array, posterior: Array) -> None:
    """The posterior mean is the prior's plus a correction, so it inherits the prior's rounding."""
    if np.abs(prior_mean).max() / WIDEST_SPAN > np.abs(posterior).max():
        raise ValueError(
            f"The source tasks' coefficients are over {WIDEST_SPAN:.0e} times the novel task's, "
            "which double precision cannot resolve. Give all tasks the same units."
        )


def refusing_overflow(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(method)
    def guarded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                result = method(*arguments, **keywords)
            # BLAS, LAPACK and Python's own products overflow without a word.
            parts: Any = vars(result).values() if is_dataclass(result) else [result]
            if not all(np.isfinite(part).all() for part in parts if not callable(part)):
                raise OverflowError
        except (FloatingPointError, OverflowError, np.linalg.LinAlgError) as error:
            raise ValueError(
                f"{method.__name__} overflows double precision. Rescale the designs, the "
                "variances and any radius, distance or parameters to sizes nearer to 1."
            ) from error
        return result

    return guarded
