"""What the bounds of Section 5 know of a regression problem."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from metabounds.arguments import Array, array, count, non_negative
from metabounds.bounds.assumptions import require
from metabounds.linear.model import HierarchicalModel, checked_designs


def singular_range(designs: Array) -> tuple[float, float]:
    """The extreme singular values of X / sqrt(rows). The smallest is the d-th, or zero."""
    _, rows, d = designs.shape
    if rows == 0:
        return 0.0, 0.0
    values = np.linalg.svd(designs, compute_uv=False) / np.sqrt(rows)
    singular = rows < d or (values[:, -1] <= rows * np.finfo(float).eps * values[:, 0]).any()
    return 0.0 if singular else float(values.min()), float(values.max())


@dataclass(frozen=True, kw_only=True)
class RegressionSetting:
    """M source tasks of n points and a novel task of k, in d dimensions.

    The singular values are the smallest and the largest of any X / sqrt(rows).

    Parameters
    ----------
    model
        The three variances, as a `HierarchicalModel`.
    d
        The number of coefficients.
    M
        The number of source tasks.
    n
        The points of each source task.
    k
        The points of the novel task.
    source_singular_values
        The smallest and the largest singular value of any source design / sqrt(n).
    novel_singular_values
        The same of the novel design / sqrt(k).

    Examples
    --------
    >>> from metabounds import HierarchicalModel, bounds
    >>> model = HierarchicalModel(0.1, 1.0, 1.0)
    >>> setting = bounds.RegressionSetting(model=model, d=5, M=10, n=20, k=10)
    >>> setting.novel_singular_values
    (1.0, 1.0)
    """

    model: HierarchicalModel
    d: int
    M: int
    n: int
    k: int
    source_singular_values: tuple[float, float] = (1.0, 1.0)
    novel_singular_values: tuple[float, float] = (1.0, 1.0)

    def __post_init__(self) -> None:
        for name, least in ("d", 1), ("M", 0), ("n", 0), ("k", 0):
            # Python's own integers, as products of numpy's can overflow.
            object.__setattr__(self, name, count(name, getattr(self, name), least))
        for name in "source_singular_values", "novel_singular_values":
            smallest, largest = array(name, getattr(self, name), 2).tolist()
            if non_negative(name, smallest) > largest:
                raise ValueError(f"{name} must be (smallest, largest), in that order.")

    @classmethod
    def from_designs(
        cls, model: HierarchicalModel, source_designs: Iterable[ArrayLike], novel_design: ArrayLike
    ) -> Self:
        """Read the sizes and singular values off real designs, whose source tasks have one size.

        Parameters
        ----------
        model
            The three variances, as a `HierarchicalModel`.
        source_designs
            One (rows, d) array for each source task.
        novel_design
            The novel task's (k, d) array.

        Examples
        --------
        >>> from metabounds import HierarchicalModel, bounds
        >>> model = HierarchicalModel(0.1, 1.0, 1.0)
        >>> setting = bounds.RegressionSetting.from_designs(model, [[[1]], [[3]]], [[2]])
        >>> setting.M, setting.source_singular_values
        (2, (1.0, 3.0))
        """
        designs = checked_designs(source_designs)
        n, d = designs[0].shape
        require(all(len(design) == n for design in designs), "source tasks of one size")
        novel = array("novel_design", novel_design, None, d)
        return cls(
            model=model,
            d=d,
            M=len(designs),
            n=n,
            k=len(novel),
            source_singular_values=singular_range(np.array(designs)),
            novel_singular_values=singular_range(novel[None]),
        )
