"""The game behind Theorem 1: name the novel task Y, given source data W and novel data Z."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np
from scipy.special import entr

from metabounds.arguments import Array, count
from metabounds.bounds.fano import require_members

Sampling = Literal["product", "mixture"]

MOST_SUBSETS = 5000
MOST_OPERATIONS = 2e9


@dataclass(frozen=True)
class Decoding:
    """I(Y; W), I(Y; Z), I(Y; W, Z), and the error probability of the best guess of Y."""

    source_information_bits: float
    novel_information_bits: float
    joint_information_bits: float
    bayes_error: float


def checked_sizes(members: int, M: int, n: int, k: int, sampling: Sampling) -> tuple[int, int, int]:
    if sampling not in ("product", "mixture"):
        raise ValueError(f"sampling must be 'product' or 'mixture', not {sampling!r}.")
    require_members(members, M, spare=1)
    return count("M", M), count("n", n), count("k", k)


def refuse_past(limit: float, size: float, what: str) -> None:
    if size > limit:
        raise ValueError(f"This needs more than {limit:,.0f} {what}. Reduce the sizes.")


def check_work(members: int, M: int, sampling: Sampling, cells: int) -> None:
    subsets = math.comb(members, min(M, members // 2) if sampling == "product" else M)
    refuse_past(MOST_SUBSETS, subsets, "sets of source tasks")
    refuse_past(MOST_OPERATIONS, subsets * members * cells, "operations")


def average_over_orderings(likelihoods: Sequence[Array], members: int) -> Array:
    """P(W | Y) under product sampling, with Y on the first axis.

    likelihoods[i][j] is the likelihood of source task i's data under member j. Orderings that
    use the same set of members are summed as they grow, as in the expansion of a permanent.
    """
    sums: dict[frozenset[int], Any] = {frozenset(): np.ones(1)}
    for task in likelihoods:
        grown: dict[frozenset[int], Any] = defaultdict(float)
        for used, total in sums.items():
            for member in set(range(members)) - used:
                grown[used | {member}] += total * task[member]
        sums = grown
    without = [sum(sums[used] for used in sums if y not in used) for y in range(members)]
    return np.array(without) / math.perm(members - 1, len(likelihoods))


def mixtures(members: int, M: int) -> Array:
    """One row for each set of M source tasks, with each member's weight in their mixture."""
    sets = combinations(range(members), M)
    return np.array([np.isin(range(members), chosen) for chosen in sets]) / max(M, 1)


def average_over_mixtures(likelihoods: Array, weights: Array) -> Array:
    """P(W | Y) under mixture sampling, from the likelihood under each row of `weights`."""
    without = (weights == 0).T
    return (without / without.sum(axis=1, keepdims=True)) @ likelihoods


def information_bits(likelihoods: Array) -> Array:
    """log2 J less the entropy of Y's posterior, for each column of data."""
    totals = likelihoods.sum(axis=0)
    posterior = likelihoods / np.where(totals > 0, totals, 1)
    return math.log2(len(likelihoods)) - entr(posterior).sum(axis=0) / math.log(2)
