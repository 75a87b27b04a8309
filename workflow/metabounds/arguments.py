"""Checks on the arguments of public functions. Each message names the argument."""

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.floating]


def non_negative(name: str, value: float) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} must be a finite number, zero or above, not {value!r}.")
    return float(value)


def positive(name: str, value: float) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a finite number above zero, not {value!r}.")
    return float(value)


def count(name: str, value: int, least: int = 0) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or above, not {value!r}.")
    return int(value)


def array(name: str, value: ArrayLike, *shape: int | None) -> Array:
    """Return `value` as a finite array of the given shape, in which None means any length."""
    try:
        result = np.asarray(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers.") from error
    if result.shape == (0,) and len(shape) == 2 and shape[1]:
        result = result.reshape(0, shape[1])  # [] is a matrix with no rows
    if result.ndim != len(shape) or any(
        wanted not in (None, found) for wanted, found in zip(shape, result.shape, strict=True)
    ):
        expected = ", ".join("any" if length is None else str(length) for length in shape)
        raise ValueError(f"{name} must have the shape ({expected}), not {result.shape}.")
    if not np.isfinite(result).all():
        raise ValueError(f"{name} holds NaN or infinity. Remove or fill those entries.")
    return result
