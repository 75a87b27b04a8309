"""The Fano bounds beside the Bayes error of naming the novel task from one point."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any, get_args

import numpy as np

from metabounds import bounds
from metabounds.arguments import Array
from metabounds.bounds.decoding import Decoding, Sampling
from metabounds.streams import stream

SHOTS = 1
DIMENSION, INPUTS = 3, 200


def row(kl: Array, M: int, n: int, sampling: Sampling, found: Decoding) -> dict[str, Any]:
    members = len(kl)
    zero_one: dict[str, Any] = {"members": members, "delta": 0.5, "psi": math.ceil}
    local = {**zero_one, "M": M, "k": SHOTS, "max_kl_bits": float(kl.max())}
    partly_observed = members > M + 1
    return {
        **{"sampling": sampling, "members": members, "M": M, "n": n, "k": SHOTS},
        **vars(found),
        "theorem1": bounds.theorem1(
            source_information_bits=max(found.source_information_bits, 0),
            novel_information_bits=max(found.novel_information_bits, 0),
            **zero_one,
        ),
        "corollary2": bounds.corollary2(n=n, **local),
        "corollary3": bounds.corollary3(**local) if partly_observed else math.nan,
        "lemma11_bits": bounds.lemma11_bits(kl, M=M, n=n),
        "lemma12_bits_as_printed": math.nan
        if partly_observed
        else bounds.lemma12_bits_as_printed(kl),
    }


def coin_rows(members: int, M: int, n: list[int]) -> Iterator[dict[str, Any]]:
    heads = np.linspace(0.25, 0.75, members)
    coins = bounds.DiscreteEnvironment(np.column_stack([heads, 1 - heads]))
    for sampling, points in product(get_args(Sampling), sorted(n)):
        exact = coins.decoding(M=M, n=points, k=SHOTS, sampling=sampling)
        yield row(coins.kl_matrix_bits, M, points, sampling, exact)


def regression_rows(
    seed: int, M: int, n: list[int], noise_variance: float, draws: int
) -> Iterator[dict[str, Any]]:
    rng = stream(seed, "information")
    inputs, games_seed = rng.standard_normal((INPUTS, DIMENSION)), int(rng.integers(2**62))
    tasks = bounds.GaussianEnvironment(bounds.ball_packing(DIMENSION, 0.25), inputs, noise_variance)
    for sampling, points in product(get_args(Sampling), sorted(n)):
        found = tasks.decoding(
            M=M, n=points, k=SHOTS, sampling=sampling, draws=draws, seed=games_seed
        )
        errors = {f"{name}_standard_error": v for name, v in vars(found.standard_error).items()}
        yield row(tasks.kl_matrix_bits, M, points, sampling, found.estimate) | errors
