"""Lemmas 13 to 15, on pairs of complex matrices."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from metabounds.bounds.audit.claims import Claim, Trial
from metabounds.bounds.audit.search import Space, choices, decades, sizes
from metabounds.bounds.audit.verdicts import AS_PRINTED, Check


class Pair:
    """Two diagonal matrices with the singular values a and b, turned by unitary ones."""

    def __init__(self, size: int, first: float, second: float, turn: float, seed: int) -> None:
        self.label = f"size {size}, conditions {first:g} and {second:g}, turn {turn:g}, seed {seed}"
        noise = np.random.default_rng(seed).normal(size=(4, size, size, 2)) @ [1, 1j]
        u, v, w, x = np.linalg.qr(np.eye(size) + turn * noise)[0]
        self.a, self.b = np.geomspace(first, 1, size), np.geomspace(second, 1, size)
        self.product: Any = (u * self.a) @ v @ (w * self.b) @ x
        self.of_product = np.linalg.svdvals(self.product)
        # Lemma 13 is about positive definite matrices, which we read as Hermitian.
        self.of_sum = np.linalg.svdvals((u * self.a) @ u.conj().T + (w * self.b) @ w.conj().T)


PAIRS = Space(
    Pair,
    size=sizes(2, 6),
    first=decades(1, 1000),
    second=decades(1, 1000),
    turn=decades(0.01, 100),
    seed=choices(*range(64)),
)
CLAIMS: list[Claim[Pair]] = [
    Claim("Lemma 13", "largest", lambda p: (p.of_sum[0], p.a[0] + p.b[0])),
    Claim("Lemma 13", "smallest", lambda p: (p.a[-1] + p.b[-1], p.of_sum[-1])),
    Claim("Lemma 14", "largest", lambda p: (p.of_product[0], p.a[0] * p.b[0])),
    Claim("Lemma 14", "smallest", lambda p: (p.a[-1] * p.b[-1], p.of_product[-1])),
    Claim("Lemma 15", AS_PRINTED, lambda p: (abs(np.trace(p.product)), float(p.a @ p.b))),
]


def checks(cases: int, rng: np.random.Generator) -> Iterator[Check]:
    return map(Trial([PAIRS], cases, rng).check, CLAIMS)
