"""Games of naming the novel task, with their exact informations and Bayes errors.

Small environments are enumerated. Fano's inequality is close to tight only with many members,
which are out of enumeration's reach, so one symmetric environment is solved in closed form.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from scipy.special import entr, perm

from metabounds.arguments import Array
from metabounds.bounds.assumptions import require
from metabounds.bounds.audit.search import Ladder, Space, choices, decades, sizes
from metabounds.bounds.decoding import Decoding
from metabounds.bounds.discrete import DiscreteEnvironment

MOST_OUTCOMES, MOST_MEMBERS = 4000, 300


class Game:
    """M other members give n points each, in a random order, and the novel member gives k."""

    def __init__(self, name: str, members: int, M: int, n: int, k: int) -> None:
        self.members, self.M, self.n, self.k = members, M, n, k
        self.label = f"{name}, M={M}, n={n}, k={k}"

    @cached_property
    def kl_matrix_bits(self) -> Array:
        raise NotImplementedError

    @cached_property
    def max_kl_bits(self) -> float:
        return float(self.kl_matrix_bits.max())

    @cached_property
    def mean_kl_bits(self) -> float:
        return float(self.kl_matrix_bits.mean())

    def decode(self, M: int) -> Decoding:
        raise NotImplementedError

    @cached_property
    def exact(self) -> Decoding:
        return self.decode(self.M)

    @cached_property
    def error_without_sources(self) -> float:
        return self.decode(0).bayes_error

    @cached_property
    def mixture_information_bits(self) -> float | None:
        """I(Y; W) for (members - 1) n points from the mixture of all other members, if known."""
        return None


class TableGame(Game):
    def __init__(self, probabilities: Array, M: int, n: int, k: int) -> None:
        self.environment = DiscreteEnvironment(probabilities)
        coins = probabilities.shape[1] == 2
        shown = ", ".join(
            "/".join(f"{p:.6g}" for p in (row[:1] if coins else row)) for row in probabilities
        )
        name = f"{'Bernoulli' if coins else 'Categorical'}({shown})"
        super().__init__(name, len(probabilities), M, n, k)

    @cached_property
    def kl_matrix_bits(self) -> Array:
        return self.environment.kl_matrix_bits

    def decode(self, M: int) -> Decoding:
        return self.environment.decoding(M=M, n=self.n, k=self.k)

    @cached_property
    def mixture_information_bits(self) -> float:
        mixed = self.environment.decoding(M=self.members - 1, n=self.n, k=0, sampling="mixture")
        return mixed.source_information_bits


def table_game(members: int, symbols: int, M: int, n: int, k: int, gap: float, seed: int) -> Game:
    """Members lie from a common law (gap 0) to laws of their own (1). Seed 0 spaces them evenly."""
    if seed:
        rng = np.random.default_rng(seed)
        centre, *own = rng.dirichlet(np.full(symbols, 0.5), members + 1)
    else:
        centre, places = np.full(symbols, 1 / symbols), np.linspace(symbols - 1, 0, members)
        own = list(np.maximum(1 - np.abs(places[:, None] - np.arange(symbols)), 0))
    M = min(M, members - 1)

    def outcomes(points: int) -> int:
        return math.comb(points + symbols - 1, points)

    while max(outcomes(n) ** M * outcomes(k), outcomes((members - 1) * n)) > MOST_OUTCOMES:
        n, k = (n * 4 // 5, k) if M * n >= k or k <= 1 else (n, k * 4 // 5)
    return TableGame((1 - gap) * centre + gap * np.array(own), M, n, k)


def partitions(total: int, largest: int) -> Iterator[list[int]]:
    if total == 0:
        yield []
    for first in range(min(total, largest), 0, -1):
        yield from ([first, *rest] for rest in partitions(total - first, first))


@cache
def patterns(M: int) -> tuple[Array, Array, Array]:
    """Each way in which M symbols can repeat, as a partition of M.

    Return the number of distinct symbols, the sequences for each choice of them, and e[y, t]:
    the ways to pick t tasks with distinct symbols, none of them the y-th. Row M leaves out none.
    """
    distinct, sequences, ways = [], [], []
    for counts in partitions(M, M):
        repeats = [*counts, *Counter(counts).values()]
        distinct.append(len(counts))
        sequences.append(math.factorial(M) / math.prod(map(math.factorial, repeats)))
        picks = np.tile(np.eye(1, M + 1), (M + 1, 1))
        for symbol, count in enumerate(counts):
            others = np.arange(M + 1) != symbol
            picks[others, 1:] += count * picks[others, :-1]
        ways.append(picks)
    return np.array(distinct), np.array(sequences), np.array(ways)


class SymbolGame(Game):
    """With probability `signal` a member emits its own symbol, and else a uniform one.

    Each task gives one point, or the novel task none. Say t source tasks gave their own symbols.
    A random ordering without y puts t given members in t given places with probability
    (J - 1 - t)! / (J - 1)!, so P(W | y) is a sum over t that depends only on W's pattern.
    """

    def __init__(self, members: int, M: int, k: int, signal: float) -> None:
        name = f"{members} members that emit their own symbol with probability {signal:g}"
        super().__init__(f"{name} and else any", members, min(M, members - 1), 1, k)
        self.signal, self.noise = signal, (1 - signal) / members
        self.max_kl_bits = signal * math.log2(1 + signal / self.noise)
        self.mean_kl_bits = self.max_kl_bits * (1 - 1 / members)

    @cached_property
    def kl_matrix_bits(self) -> Array:
        require(self.members <= MOST_MEMBERS, "a matrix of divergences that fits in memory")
        return self.max_kl_bits * (1 - np.eye(self.members))

    def decode(self, M: int) -> Decoding:
        J, noise, signal, t = self.members, self.noise, self.signal, np.arange(M + 1)
        distinct, sequences, ways = patterns(M)
        source = ways @ (signal**t * noise ** (M - t) / perm(J - 1, t))  # P(W | y) for each row
        # How many members each row stands for, and how many W each pattern does.
        shares = np.where(t == M, J - distinct[:, None], t < distinct[:, None])
        weights = sequences * perm(J, distinct) / J
        total, entropy = (np.sum(shares * x, axis=1, keepdims=True) for x in (source, entr(source)))
        best = np.max(source * (shares > 0), axis=1, keepdims=True)

        def information_bits(doubt_nats: Array) -> float:
            return max(math.log2(J) - float(weights @ doubt_nats.sum(axis=1)) / math.log(2), 0)

        source_bits = information_bits(entropy - entr(total))
        if self.k == 0:
            return Decoding(source_bits, 0, source_bits, 1 - float(weights @ best[:, 0]))
        # The novel symbol z multiplies each likelihood by `noise`, and that of y = z by `hit`.
        hit = noise + signal
        others = noise * entropy + entr(noise) * total - entr(noise * source)
        doubt = others + entr(hit * source) - entr(noise * total + signal * source)
        hits = np.sum(shares * np.maximum(hit * source, noise * best), axis=1)
        novel_bits = math.log2(J) - float(entr(hit) + (J - 1) * entr(noise)) / math.log(2)
        error = 1 - float(weights @ hits)
        return Decoding(source_bits, max(novel_bits, 0), information_bits(shares * doubt), error)


SMALL = decades(0.001, 0.4).values
SHARE = Ladder([*SMALL, 0.45, 0.5, 0.55, *(round(1 - value, 6) for value in SMALL[::-1])], 0.5)
TABLES = Space(
    table_game,
    members=sizes(2, 6),
    symbols=choices(2, 3),
    M=sizes(0, 4),
    n=sizes(1, 60),
    k=sizes(0, 60),
    gap=SHARE,
    seed=choices(*range(16)),
)
SYMBOLS = Space(SymbolGame, members=sizes(2, 10**5), M=sizes(0, 12), k=choices(0, 1), signal=SHARE)
# Source data matter most when they rule out nearly all members, and the novel task has no points.
SEEN_COINS = Space(
    partial(table_game, members=3, symbols=2, M=2, k=0, seed=0), n=sizes(1, 60), gap=SHARE
)
SEEN_SYMBOLS = Space(
    lambda M, unseen, signal: SymbolGame(M + unseen, M, 0, signal),
    M=sizes(1, 12),
    unseen=sizes(1, 3),
    signal=SHARE,
)
GAMES: list[Space[Any]] = [TABLES, SYMBOLS, SEEN_COINS, SEEN_SYMBOLS]
