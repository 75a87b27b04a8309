"""Section 4 and Appendix B, against the exact solutions of discrete games.

Under the 0-1 loss the minimax risk is at least the Bayes error of naming the novel task under a
random ordering. That error is what the proofs bound, and only there do the source terms matter.
So a lower bound is held to it, which is the stricter test.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import linprog

from metabounds import bounds
from metabounds.arguments import Array
from metabounds.bounds.assumptions import require
from metabounds.bounds.audit.checks import Case, identity
from metabounds.bounds.audit.claims import Claim, Trial
from metabounds.bounds.audit.games import GAMES, Game
from metabounds.bounds.audit.verdicts import ARXIV, AS_PRINTED, CORRECTED, ICLR, OURS, Check
from metabounds.bounds.discrete import count_law

ROUNDING_BITS = 1e-12  # an information is a difference of entropies, so its error is absolute
MEAN_KL = "with the mean divergence (ICLR)"
Sides = tuple[float, float]


def zero_one(game: Game) -> dict[str, Any]:
    return {"members": game.members, "delta": 0.5, "psi": math.ceil}


def local(game: Game, mean: bool) -> dict[str, Any]:
    kl = game.mean_kl_bits if mean else game.max_kl_bits
    return {**zero_one(game), "k": game.k, "max_kl_bits": kl}


def theorem1(game: Game) -> Sides:
    source, novel = game.exact.source_information_bits, game.exact.novel_information_bits
    informations: dict[str, Any] = {
        "source_information_bits": source,
        "novel_information_bits": novel,
    }
    return bounds.theorem1(**informations, **zero_one(game)), game.exact.bayes_error


def corollary2(game: Game, mean: bool = False) -> Sides:
    return bounds.corollary2(M=game.M, n=game.n, **local(game, mean)), game.exact.bayes_error


def corollary3(game: Game, mean: bool = False) -> Sides:
    return bounds.corollary3(M=game.M, **local(game, mean)), game.exact.bayes_error


def theorem4(game: Game, mean: bool = False) -> Sides:
    return bounds.theorem4(**local(game, mean)), game.error_without_sources


def section_4_2(game: Game) -> Sides:
    arguments = local(game, mean=False)
    return bounds.corollary2(M=game.M, n=game.n, **arguments), bounds.theorem4(**arguments)


def lemma7(game: Game) -> Sides:
    doubt = max(math.log2(game.members) - game.exact.joint_information_bits, 0)
    bound = bounds.lemma7(members=game.members, conditional_entropy_bits=doubt)
    return bound, game.exact.bayes_error


def lemma9(game: Game) -> Sides:
    bits = game.exact.novel_information_bits - ROUNDING_BITS
    return bits, bounds.lemma9_bits(game.kl_matrix_bits, k=game.k)


def lemma11(game: Game) -> Sides:
    bits = game.exact.source_information_bits - ROUNDING_BITS
    return bits, bounds.lemma11_bits(game.kl_matrix_bits, M=game.M, n=game.n)


def lemma12(game: Game, printed: bool = False) -> Sides:
    require(game.mixture_information_bits is not None, "a game whose mixture is solved")
    bits, kl = (game.mixture_information_bits or 0) - ROUNDING_BITS, game.kl_matrix_bits
    if printed:
        return bits, bounds.lemma12_bits_as_printed(kl)
    return bits, bounds.lemma12_bits(kl, points=(game.members - 1) * game.n)


LOCAL_PACKINGS = {"Corollary 2": corollary2, "Corollary 3": corollary3, "Theorem 4": theorem4}
CLAIMS: list[Claim[Game]] = [
    Claim("Theorem 1", AS_PRINTED, theorem1),
    *(Claim(name, AS_PRINTED, sides, versions=[ARXIV]) for name, sides in LOCAL_PACKINGS.items()),
    *(
        Claim(name, MEAN_KL, partial(sides, mean=True), versions=[ICLR])
        for name, sides in LOCAL_PACKINGS.items()
    ),
    Claim("Section 4.2", "Corollary 2 is at most Theorem 4", section_4_2),
    Claim("Lemma 7", AS_PRINTED, lemma7),
    Claim("Lemma 9", AS_PRINTED, lemma9),
    Claim("Lemma 11", AS_PRINTED, lemma11),
    Claim(
        "Lemma 12",
        AS_PRINTED,
        partial(lemma12, printed=True),
        relied_on=False,
        known={"gap": 0.2, "M": 1, "n": 3, "k": 1},
    ),
    Claim("Lemma 12", CORRECTED, lemma12, versions=OURS),
]


def trial(cases: int, rng: np.random.Generator) -> Trial[Game]:
    return Trial(GAMES, cases // 2, rng)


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
    if not solution.success:
        raise ArithmeticError(f"The minimax error's linear program failed: {solution.message}")
    return 1 + solution.fun


def reduction_case(index: int, rng: np.random.Generator) -> Case:
    probabilities = rng.dirichlet(np.full(3, 2.0), 3)
    source, novel = count_law(probabilities, 3), count_law(probabilities, 2)
    label = f"random environment {index}"
    return Case(label, minimax_error(source, novel), minimax_error(np.ones((1, 1)), novel))


def checks(cases: int, rng: np.random.Generator) -> Iterator[Check]:
    yield from map(trial(cases, rng).check, CLAIMS)
    yield Check("Lemma 8", AS_PRINTED, identity(lemma8_case(i, rng) for i in range(cases)))
    equal = identity((reduction_case(i, rng) for i in range(cases // 10)), tolerance=1e-5)
    yield Check("Section 4.2", f"{CORRECTED}, the two minimax risks are equal", equal, True, OURS)
