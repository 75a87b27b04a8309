"""Lemmas 13 to 15, on random matrices."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from metabounds.bounds.audit.checks import Case, inequality
from metabounds.bounds.audit.verdicts import AS_PRINTED, Check


def random_square(size: int, rng: np.random.Generator) -> Any:
    return (rng.normal(size=(size, size, 2)) @ [1, 1j]) * 10 ** rng.uniform(-0.5, 0.5, size)


def checks(cases: int, rng: np.random.Generator) -> Iterator[Check]:
    sums, products, traces = [], [], []
    for index in range(cases):
        label, size = f"random matrices {index}", int(rng.integers(2, 6))
        first, second = random_square(size, rng), random_square(size, rng)
        a, b, product = map(np.linalg.svdvals, (first, second, first @ second))
        products += [Case(label, product[0], a[0] * b[0]), Case(label, a[-1] * b[-1], product[-1])]
        traces.append(Case(label, abs(np.trace(first @ second)), float(a @ b)))
        # Lemma 13 is about positive definite matrices, which we read as Hermitian.
        total = np.linalg.svdvals(first @ first.conj().T + second @ second.conj().T)
        extremes = a**2 + b**2
        sums += [Case(label, total[0], extremes[0]), Case(label, extremes[-1], total[-1])]
    for number, tried in (13, sums), (14, products), (15, traces):
        yield Check(f"Lemma {number}", AS_PRINTED, inequality(tried))
