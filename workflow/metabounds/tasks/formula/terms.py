"""From terms to the columns of a design, by R's rules, on which the REML deviance depends."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from metabounds.arguments import Array
from metabounds.tasks.columns import INTERCEPT
from metabounds.tasks.formula.notation import Term
from metabounds.tasks.spec import MOST_FEATURES, MOST_SHARED

Product = tuple[tuple[str, int], ...]  # of each variable, one level or one column


def expand(
    terms: Sequence[Term], levels: Mapping[str, list[str]], widths: Mapping[str, int]
) -> dict[str, Product]:
    """A category loses its first level where an earlier term spans what that level would add."""
    columns: dict[str, Product] = {}
    spanned = () in terms
    for place, term in enumerate(terms):
        choices = []
        for label in term:
            others = set(term) - {label}
            contrasts = not others or any(others <= set(earlier) for earlier in terms[:place])
            if label in levels and contrasts and not spanned:
                contrasts, spanned = False, True  # its levels stand in for the intercept
            count = len(levels[label]) if label in levels else widths[label]
            choices.append(range(label in levels and contrasts, count))
        if len(columns) + prod(map(len, choices)) > 1 + MOST_FEATURES + MOST_SHARED:
            raise ValueError(
                f"The term {':'.join(term)} gives {prod(map(len, choices)):,} column(s), which "
                f"passes the limit of {MOST_SHARED} shared columns. Merge levels, or drop terms."
            )
        for backwards in product(*reversed(choices)):  # the first variable runs fastest
            parts = tuple(zip(term, reversed(backwards), strict=True))
            names = [part_name(*part, levels, widths) for part in parts]
            columns[":".join(names) or INTERCEPT] = parts
    return columns


def part_name(
    label: str, place: int, levels: Mapping[str, list[str]], widths: Mapping[str, int]
) -> str:
    if label in levels:
        return f"{label}[{levels[label][place]}]"
    return f"{label}[{place + 1}]" if widths[label] > 1 else label


def multiply(products: Sequence[Product], variables: Mapping[str, Any], rows: int) -> Array:
    """A variable is a category's whole-number codes, or a matrix."""
    values = np.ones((rows, len(products)))
    for target, parts in zip(values.T, products, strict=True):
        for label, place in parts:
            variable = variables[label]
            target *= variable == place if variable.ndim == 1 else variable[:, place]
    return values
