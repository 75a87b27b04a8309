"""Functions that learn from the data: centres, orthogonal polynomials and splines, as in R.

Each has `learn`, whose arguments are those of the formula and whose result goes into the model
file, and `apply`, which codes any rows by that result.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from formulaic.transforms import poly

from metabounds.arguments import Array

Learnt = dict[str, list[float]]
MOST_DEGREE, MOST_KNOTS = 20, 100


class Basis(NamedTuple):
    learn: Callable[..., Learnt]
    apply: Callable[[Array, Learnt], Array]


def whole(name: str, value: Any, least: int, most: int) -> int:
    if np.ndim(value) or not least <= value <= most or value % 1:
        raise ValueError(f"{name} must be a whole number from {least} to {most}")
    return int(value)


def learn_scale(x: Array, center: float = 1, scale: float = 1) -> Learnt:
    if not {center, scale} <= {0, 1}:
        raise ValueError("center and scale must be TRUE or FALSE")
    centre = center * x.mean()
    sd = np.sqrt(np.sum((x - centre) ** 2) / (len(x) - 1)) if scale else 1
    if not sd > 0:
        raise ValueError("its values are all the same")
    return {"centre": [float(centre)], "sd": [float(sd)]}


def apply_scale(x: Array, learnt: Learnt) -> Array:
    return (x - learnt["centre"][0]) / learnt["sd"][0]


def learn_polynomial(x: Array, degree: float = 1, raw: float = 0) -> Learnt:
    degree = whole("degree", degree, 1, MOST_DEGREE)
    if len(np.unique(x)) <= degree:
        raise ValueError(f"the degree must be below the {len(np.unique(x))} distinct values")
    if raw:
        return {"powers": list(range(1, degree + 1))}
    state: dict[str, dict[int, float]] = {}
    poly(x, degree, _state=state)
    return {name: [float(values[k]) for k in sorted(values)] for name, values in state.items()}


def apply_polynomial(x: Array, learnt: Learnt) -> Array:
    if "powers" in learnt:
        return x[:, None] ** np.array(learnt["powers"])
    return np.asarray(poly(x, len(learnt["alpha"]), _state=dict(learnt)))


def learn_knots(x: Array, count: int, knots: Any, boundary: Any) -> Learnt:
    ends = np.sort(np.ravel([x.min(), x.max()] if boundary is None else boundary))
    if len(ends) != 2 or not ends[0] < ends[1]:
        raise ValueError("a spline needs two different boundary knots")
    inside = x[(ends[0] <= x) & (x <= ends[1])]
    if knots is None:
        knots = np.quantile(inside if len(inside) else ends, np.linspace(0, 1, count + 2)[1:-1])
    knots = np.sort(np.ravel(knots))
    if len(knots) > MOST_KNOTS or np.any((knots <= ends[0]) | (knots >= ends[1])):
        raise ValueError(
            f"its knots must lie inside {ends[0]:g} to {ends[1]:g}. Give a smaller df, or knots"
        )
    return {"knots": knots.tolist(), "boundary": ends.tolist()}


def learn_b_spline(
    x: Array, df: Any = None, knots: Any = None, degree: float = 3, boundary_knots: Any = None
) -> Learnt:
    degree = whole("degree", degree, 1, 5)
    count = 0 if df is None else whole("df", df, degree, MOST_KNOTS) - degree
    return learn_knots(x, count, knots, boundary_knots) | {"degree": [degree]}


def learn_natural_spline(
    x: Array, df: float = 1, knots: Any = None, boundary_knots: Any = None
) -> Learnt:
    return learn_knots(x, whole("df", df, 1, MOST_KNOTS) - 1, knots, boundary_knots)


def b_splines(learnt: Learnt, degree: int) -> Any:
    """All B-splines but the first, whose place the intercept takes."""
    from scipy.interpolate import BSpline  # slow to import

    knots = np.sort([*learnt["knots"], *learnt["boundary"] * (degree + 1)])
    return BSpline(knots, np.eye(len(knots) - degree - 1)[:, 1:], degree)


def apply_b_spline(x: Array, learnt: Learnt) -> Array:
    return b_splines(learnt, whole("degree", learnt["degree"][0], 1, 5))(x)


def apply_natural_spline(x: Array, learnt: Learnt) -> Array:
    """The cubic splines without curvature at the boundary, continued as straight lines."""
    splines, (low, high) = b_splines(learnt, 3), learnt["boundary"]
    inside = np.clip(x, low, high)
    straight = np.linalg.qr(splines([low, high], nu=2).T, mode="complete")[0][:, 2:]
    return (splines(inside) + (x - inside)[:, None] * splines(inside, nu=1)) @ straight


BASES = {
    "scale": Basis(learn_scale, apply_scale),
    "center": Basis(lambda x: learn_scale(x, scale=0), apply_scale),
    "poly": Basis(learn_polynomial, apply_polynomial),
    "bs": Basis(learn_b_spline, apply_b_spline),
    "ns": Basis(learn_natural_spline, apply_natural_spline),
}
