"""Section 4 and Appendix B, against exact enumeration of discrete environments.

Under the 0-1 loss the minimax risk is at least the Bayes error of naming the novel task. So
a lower bound is held to that error, which is the stricter test.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import linprog

from metabounds import bounds
from metabounds.arguments import Array
from metabounds.bounds.audit.checks import NEGLIGIBLE_BITS, Case, identity, inequality
from metabounds.bounds.audit.verdicts import AS_PRINTED, CORRECTED, Check
from metabounds.bounds.decoding import Decoding
from metabounds.bounds.discrete import count_law

MOST_MIXED = 8


class Game:
    def __init__(self, name: str, probabilities: Any, M: int, n: int, k: int) -> None:
        self.environment = bounds.DiscreteEnvironment(probabilities)
        self.kl, self.members = self.environment.kl_matrix_bits, len(probabilities)
        self.M, self.n, self.k = M, n, k
        self.label = f"{name}, M={M}, n={n}, k={k}"
        self.zero_one: dict[str, Any] = {"members": self.members, "delta": 0.5, "psi": math.ceil}
        self.local: dict[str, Any] = {**self.zero_one, "k": k, "max_kl_bits": float(self.kl.max())}

    @cached_property
    def product(self) -> Decoding:
        return self.environment.decoding(M=self.M, n=self.n, k=self.k)

    def cases(self) -> Iterator[tuple[str, str, float, float]]:
        M, n, exact, error = self.M, self.n, self.product, self.product.bayes_error
        source, novel = exact.source_information_bits, exact.novel_information_bits
        alone = self.environment.decoding(M=0, n=0, k=self.k).bayes_error
        others = self.members - 1  # Lemma 12 mixes all members but the novel one
        doubt = max(math.log2(self.members) - exact.joint_information_bits, 0)
        theorem1 = bounds.theorem1(
            source_information_bits=source, novel_information_bits=novel, **self.zero_one
        )
        corollary2, theorem4 = (
            bounds.corollary2(M=M, n=n, **self.local),
            bounds.theorem4(**self.local),
        )
        lemma7 = bounds.lemma7(members=self.members, conditional_entropy_bits=doubt)

        yield "Theorem 1", AS_PRINTED, theorem1, error
        yield "Corollary 2", AS_PRINTED, corollary2, error
        if self.members > M + 1:
            yield "Corollary 3", AS_PRINTED, bounds.corollary3(M=M, **self.local), error
        yield "Theorem 4", AS_PRINTED, theorem4, alone
        yield "Section 4.2", "Corollary 2 is at most Theorem 4", corollary2, theorem4
        yield "Lemma 7", AS_PRINTED, lemma7, error
        yield "Lemma 9", AS_PRINTED, novel, bounds.lemma9_bits(self.kl, k=self.k)
        yield "Lemma 11", AS_PRINTED, source, bounds.lemma11_bits(self.kl, M=M, n=n)
        if self.members <= MOST_MIXED:
            mixture = self.environment.decoding(M=others, n=n, k=0, sampling="mixture")
            mixed = mixture.source_information_bits
            yield "Lemma 12", AS_PRINTED, mixed, bounds.lemma12_bits_as_printed(self.kl)
            yield "Lemma 12", CORRECTED, mixed, bounds.lemma12_bits(self.kl, points=others * n)


def random_probabilities(members: int, rng: np.random.Generator) -> Array:
    """From almost identical members to almost deterministic ones."""
    weights = np.full(rng.integers(2, 4), 10 ** rng.uniform(-0.7, 2))
    return rng.dirichlet(weights, members)


def games(cases: int, rng: np.random.Generator) -> Iterator[Game]:
    yield Game("Bernoulli(0.4, 0.6)", [[0.4, 0.6], [0.6, 0.4]], M=1, n=3, k=1)
    # Many members bring the bounds close to the error: here nats in place of bits would fail.
    for members, hit in (16, 0.3), (64, 0.5), (128, 0.5):
        table = np.where(np.eye(members), hit, (1 - hit) / (members - 1))
        yield Game(f"{members} symbols, each its own with probability {hit}", table, 1, 1, 1)
    for index in range(cases):
        members = int(rng.integers(2, 9))
        M, n, k = rng.integers(1, [min(members, 4), 4, 4]).tolist()
        yield Game(f"random environment {index}", random_probabilities(members, rng), M, n, k)


def lemma8_case(index: int, rng: np.random.Generator) -> Case:
    joint = rng.dirichlet(np.full(24, 0.5)).reshape(2, 3, 4)  # Y, Z1, Z2

    def information(first: set[int], second: set[int]) -> float:
        """The divergence of the joint law from the product of the two marginals."""
        one, other, both = (
            joint.sum(tuple({0, 1, 2} - kept), keepdims=True)
            for kept in (first, second, first | second)
        )
        return float(np.sum(both * np.log2(both / (one * other))))

    left = information({0}, {1, 2}) + information({1}, {2})
    return Case(f"random table {index}", left, information({1}, {0, 2}) + information({2}, {0}))


def minimax_error(source: Array, novel: Array) -> float:
    """The least worst-case 0-1 risk of a randomised rule, by linear programming.

    Rows are the laws of the data under each member. Any source may meet any novel task.
    """
    members, outcomes = len(novel), source.shape[1] * novel.shape[1]
    hits = np.einsum("iw,jz,jg->ijwzg", source, novel, np.eye(members))
    hits = hits.reshape(-1, outcomes * members)
    # The variables are the probability of each guess at each outcome, then the worst hit rate.
    solution = linprog(
        c=[0] * hits.shape[1] + [-1],
        A_ub=np.column_stack([-hits, np.ones(len(hits))]),
        b_ub=np.zeros(len(hits)),
        A_eq=np.column_stack([np.kron(np.eye(outcomes), np.ones(members)), np.zeros(outcomes)]),
        b_eq=np.ones(outcomes),
    )
    return 1 + solution.fun


def reduction_case(index: int, rng: np.random.Generator) -> Case:
    probabilities = rng.dirichlet(np.full(3, 2.0), 3)
    source, novel = count_law(probabilities, 3), count_law(probabilities, 2)
    label = f"random environment {index}"
    return Case(label, minimax_error(source, novel), minimax_error(np.ones((1, 1)), novel))


def checks(cases: int, rng: np.random.Generator) -> Iterator[Check]:
    found: dict[tuple[str, str], list[Case]] = {}
    for game in games(cases, rng):
        for statement, form, left, right in game.cases():
            found.setdefault((statement, form), []).append(Case(game.label, left, right))
    for (statement, form), tried in found.items():
        relied_on = (statement, form) != ("Lemma 12", AS_PRINTED)
        yield Check(statement, form, inequality(tried, NEGLIGIBLE_BITS), relied_on)
    yield Check("Lemma 8", AS_PRINTED, identity(lemma8_case(i, rng) for i in range(cases)))
    equal = identity((reduction_case(i, rng) for i in range(cases // 10)), tolerance=1e-5)
    yield Check("Section 4.2", f"{CORRECTED}, the two minimax risks are equal", equal)
