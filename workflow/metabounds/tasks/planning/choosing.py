"""Choose the k rows whose responses lower the error on the queries most.

With the prior factor P and the noise variance v, write a candidate x as z = x P / sqrt(v), and
the queries as Q = X P. After measuring the set S, the doubt left on the queries is

    Tr[Q C Q'],  with C = (I + sum over S of z'z)^-1,

whatever the responses turn out to be. Take axes in which C is I and Q'Q is diagonal, with the
entries a and the trace T. In them, one more row z leaves

    (T + sum over i of z_i^2 (T - a_i)) / (1 + |z|^2).

Each T - a_i is summed from the other entries, and C is held as a factor. So nothing is subtracted,
and noise far below the differences between tasks loses no digits.
"""

from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from metabounds.arguments import Array

Rows = NDArray[np.intp]

# Work is counted in multiplications, not seconds, so that every machine gives the same answer.
THOROUGH, QUICK = 2e9, 2e7
WORK_OF_A_SMALL_MATRIX = 10_000
MOST_STARTS, MOST_PASSES = 200, 20
ROUNDING = 1e-12


class Choices:
    """The expected squared error on the queries, noise aside, after any set of candidates.

    Parameters
    ----------
    candidates : array of shape (N, p)
        The coded rows that could be measured.
    queries : array of shape (m, p)
        The coded rows to predict. Scale a row by w to give its squared error the weight w^2.
    prior_factor : array of shape (p, r)
        P, where P P' is the coefficients' covariance, given any rows already measured.
    noise_variance : float
        Of one response.

    Examples
    --------
    A line is best measured at its ends.

    >>> rows = np.column_stack([np.ones(7), np.linspace(-3, 3, 7)])
    >>> choices = Choices(rows, rows, np.eye(2), noise_variance=1.0)
    >>> choices.best(2).tolist()
    [0, 6]
    >>> round(float(choices.doubt(np.array([0, 6]))), 3)
    0.544
    """

    def __init__(
        self, candidates: Array, queries: Array, prior_factor: Array, noise_variance: float
    ) -> None:
        self.rows = candidates @ prior_factor / np.sqrt(noise_variance)
        self.asked = np.linalg.qr(queries @ prior_factor, mode="r") / np.sqrt(len(queries))

    def factor(self, sets: Rows) -> Array:
        """A factor of C for each set. The last axis of `sets` holds positions of candidates."""
        size = self.rows.shape[1]
        prior = np.broadcast_to(np.eye(size), (*sets.shape[:-1], size, size))
        stacked = np.concatenate([self.rows[sets], prior], axis=-2)
        return np.linalg.inv(np.linalg.qr(stacked, mode="r"))

    def doubt(self, sets: Rows) -> Array:
        """The mean over the queries of the posterior variance, for each set."""
        return np.sum((self.asked @ self.factor(sets)) ** 2, axis=(-2, -1))

    def best(self, shots: int, work: float = THOROUGH) -> Rows:
        """The positions of the best `shots` candidates, in ascending order.

        Every set is tried if `work` allows. If not, rows are exchanged one at a time, from the
        greedy set, the first rows and random sets, until no exchange gains.
        """
        total = len(self.rows)
        if self.can_try_all(shots, work):
            sets = np.array(list(combinations(range(total), shots)), np.intp)
        else:
            sets = self._exchanged(self._starts(shots, work), work)
        blocks = np.array_split(sets, 1 + sets.size * self.rows.shape[1] // 10**6)
        doubts = np.concatenate([self.doubt(block) for block in blocks])
        return np.sort(sets[np.argmax(doubts <= doubts.min() * (1 + ROUNDING))])

    def can_try_all(self, shots: int, work: float = THOROUGH) -> bool:
        """Whether `best` is exhaustive."""
        sets = comb(len(self.rows), shots)
        return sets == 1 or sets <= work / self._work_of_a_factor(shots)

    def _work_of_a_factor(self, shots: int) -> int:
        size = self.rows.shape[1]
        return WORK_OF_A_SMALL_MATRIX + 10 * (shots + size) * size * (size + 10)

    def _work_of_a_pass(self, shots: int) -> int:
        scan = 2 * self.rows.size * (self.rows.shape[1] + 50)
        return shots * (scan + self._work_of_a_factor(shots))

    def _doubts_with_one_more(self, sets: Rows) -> Array:
        """For each set and each candidate. A set's own members are ruled out."""
        factor = self.factor(sets)
        _, sizes, rotation = np.linalg.svd(self.asked @ factor)
        parts = np.pad(sizes**2, [(0, 0), (0, factor.shape[1] - sizes.shape[1])])
        others = parts @ (1 - np.eye(parts.shape[1]))
        squares = (rotation @ factor.mT @ self.rows.T) ** 2
        left = parts.sum(axis=1, keepdims=True) + (others[:, None] @ squares)[:, 0]
        doubts = left / (1 + squares.sum(axis=1))
        np.put_along_axis(doubts, sets, np.inf, axis=1)
        return doubts

    def _starts(self, shots: int, work: float) -> Rows:
        greedy = np.empty((1, 0), np.intp)
        for _ in range(shots):
            greedy = np.column_stack([greedy, self._doubts_with_one_more(greedy).argmin(axis=1)])
        rng, count = np.random.default_rng(0), int(work / (3 * self._work_of_a_pass(shots)))
        others = [np.arange(shots)] + [
            rng.choice(len(self.rows), shots, replace=False) for _ in range(min(count, MOST_STARTS))
        ]
        return np.vstack([greedy, *others[: 1 + count]])

    def _exchanged(self, sets: Rows, work: float) -> Rows:
        shots, moving = sets.shape[1], np.arange(len(sets))
        for _ in range(int(np.clip(work / self._work_of_a_pass(shots), 1, MOST_PASSES))):
            before = sets[moving]
            for place in range(shots):
                doubts = self._doubts_with_one_more(np.delete(sets[moving], place, axis=1))
                own = doubts[np.arange(len(moving)), sets[moving, place]]
                better = doubts.min(axis=1) * (1 + ROUNDING) < own
                sets[moving[better], place] = doubts.argmin(axis=1)[better]
            moving = moving[(sets[moving] != before).any(axis=1)]
            if not len(moving):
                break
        return sets
