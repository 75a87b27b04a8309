"""Section 5 and Appendix C, against exact risks.

Where an exact value is known only as a bracket, a violation must clear the whole bracket.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metabounds import bounds
from metabounds.bounds.assumptions import require
from metabounds.bounds.audit.checks import Case, Outcome, identity, rate
from metabounds.bounds.audit.claims import Claim, Trial
from metabounds.bounds.audit.problems import REGRESSIONS, Problem, build_problem
from metabounds.bounds.audit.search import Space, choices, decades, sizes
from metabounds.bounds.audit.verdicts import (
    ARXIV,
    AS_PRINTED,
    BOTH_VERSIONS,
    CORRECTED,
    ICLR,
    IN_SIZES,
    IN_VARIANCES,
    OURS,
    Check,
)
from metabounds.bounds.lower import precision
from metabounds.linear.compression import CompressedTasks
from metabounds.linear.risk import squared_norm

Sides = Callable[[Problem], tuple[float, float]]
STEPS = [4**power for power in range(6)]
LIMIT_TOLERANCE = 1e-5


def covered_problem(d: int, spare_n: int, spare_k: int, **settings: Any) -> Problem:
    return build_problem(d=d, n=d + spare_n, k=d + spare_k, **settings)


# Theorem 6 assumes source tasks of one size, and n, k >= d.
COVERED = Space(
    covered_problem,
    d=sizes(1, 5),
    M=sizes(1, 30),
    spare_n=sizes(0, 8),
    spare_k=sizes(0, 30),
    **{name: REGRESSIONS.ladders[name] for name in list(REGRESSIONS.ladders)[4:]}
    | {"extra_rows": choices(0)}
    | dict.fromkeys(["source_condition", "novel_condition"], decades(1, 100))
    | dict.fromkeys(
        ["task_variance", "source_noise_variance", "novel_noise_variance"], decades(1e-4, 1e4)
    ),
)


def posterior_norm(p: Problem) -> float:
    factor = p.fits[1].covariance_factor(p.model.novel_noise_variance)
    return float(np.linalg.norm(factor, 2) ** 2)


def tau_share(p: Problem) -> float:
    largest = float(np.linalg.norm(p.fits[0].tau_factor, 2) ** 2)
    return (largest / (p.model.task_variance + largest)) ** 2


def noise_share(p: Problem, on_range: bool = False) -> float:
    """The norm of v C^-1 for a source task's covariance C, or of its part on the range of X."""
    sources, ratio = np.array(p.sources), p.model.task_variance / p.model.source_noise_variance
    M, n, _ = sources.shape
    factors = np.concatenate([np.sqrt(ratio) * sources, np.tile(np.eye(n), (M, 1, 1))], axis=2)
    if on_range:
        factors = np.linalg.qr(sources)[0].mT @ factors
    return float(np.linalg.svdvals(factors).min() ** -2)


def variance_by_impulses(p: Problem) -> float:
    """Run the estimator on each unit response. It is linear, so these give its variance."""
    (source, novel), noise = p.fits, p.model.novel_noise_variance
    M, n = len(p.sources), len(p.sources[0])
    sds = np.sqrt([p.model.source_noise_variance] * (M * n) + [noise] * len(p.design))
    source_part, novel_part = np.split(np.diag(sds), [M * n])
    projections = CompressedTasks(p.sources).project(source_part.reshape(M, n, -1))
    return squared_norm(novel.mean(source.tau_mean(projections), novel_part, noise))


def shrinkage_risk(p: Problem) -> float:
    """The worst case of least squares / (1 + its variance), which the minimax risk cannot pass."""
    variance = bounds.least_squares_variance(p.design, p.model.novel_noise_variance)
    return 1 / (1 + 1 / variance)


def packing_bound(p: Problem) -> float:
    noise = p.model.novel_noise_variance
    return bounds.theorem5_on_designs(p.sources, p.design, noise_variance=noise).risk


def theorem5_of_iclr(p: Problem) -> float:
    """The value at the end of its proof, under its condition, with no limit beta on the KL."""
    d, shots = p.setting.d, precision(p.setting)
    require(256 * shots >= d, "the sample size of the ICLR version")
    return float(d / (128 * shots) / 4)


def limit(p: Problem) -> float:
    return bounds.large_n_limit(p.model, p.setting.M, p.design).worst_case


def limit_sides(p: Problem) -> tuple[float, float]:
    """Source noise far below the task variance stands for endless source data."""
    weakest = p.setting.n * p.setting.source_singular_values[0] ** 2
    sharp = replace(p.model, source_noise_variance=1e-12 * p.model.task_variance * weakest)
    return sharp.worst_case_risk(p.sources, p.design).upper, limit(p)


def ours(statement: str, sides: Sides, detail: str = "") -> Claim[Problem]:
    return Claim(statement, CORRECTED + detail, sides, versions=OURS)


def lemma20_sides(p: Problem) -> tuple[float, float]:
    bound = bounds.lemma20(p.setting)
    return p.bias_against(bound), bound


def theorem6_sides(p: Problem) -> tuple[float, float]:
    bound = bounds.theorem6(p.setting)
    return p.variance + p.bias_against(bound - p.variance), bound


FOUR_AND_TWO = {"source_noise_variance": 4, "novel_noise_variance": 4}
FOUR_AND_TWO |= {"source_scale": 2, "novel_scale": 2}
CLAIMS: list[Claim[Problem]] = [
    Claim("Lemma 17", AS_PRINTED, lambda p: (posterior_norm(p), bounds.lemma17(p.setting))),
    Claim("Lemma 18", "first part", lambda p: (tau_share(p), bounds.lemma18a(p.setting))),
    Claim(
        "Lemma 18",
        "second part",
        lambda p: (noise_share(p), bounds.lemma18b_as_printed(p.setting)),
        relied_on=False,
        known={"spare_n": 1},
    ),
    Claim(
        "Lemma 19",
        AS_PRINTED,
        lambda p: (p.variance, bounds.lemma19_as_printed(p.setting)),
        relied_on=False,
        known=FOUR_AND_TWO,
    ),
    Claim(
        "Theorem 5",
        "under its condition on the sample size (ICLR)",
        lambda p: (theorem5_of_iclr(p), shrinkage_risk(p)),
        relied_on=False,
        versions=[ICLR],
    ),
    ours("Theorem 5", lambda p: (bounds.theorem5(p.setting), shrinkage_risk(p))),
    ours("Theorem 5", lambda p: (packing_bound(p), shrinkage_risk(p)), ", on a real packing"),
    ours("Theorem 6", theorem6_sides),
    ours("Lemma 18", lambda p: (noise_share(p), bounds.lemma18b(p.setting))),
    ours(
        "Lemma 18",
        lambda p: (noise_share(p, on_range=True), bounds.lemma18b_as_printed(p.setting)),
        ", on the range of X",
    ),
    ours("Lemma 19", lambda p: (p.variance, bounds.lemma19(p.setting))),
    ours("Lemma 20", lemma20_sides),
]
IDENTITIES: list[Claim[Problem]] = [
    Claim(
        "Lemma 16",
        AS_PRINTED,
        lambda p: (sum(bounds.lemma16(p.model, p.sources, p.design)), variance_by_impulses(p)),
    ),
    ours("Section 5.3", limit_sides),
]
RATES: dict[str, Sides] = {
    "Theorem 5": lambda p: (bounds.theorem5_as_printed(p.setting), shrinkage_risk(p)),
    "Theorem 6": lambda p: (p.variance + p.bias.lower, bounds.theorem6_as_printed(p.setting)),
    "Section 5.3": lambda p: (limit(p), bounds.large_n_limit_as_printed(p.setting)),
    "Lemma 20": lambda p: (p.bias.lower, bounds.lemma20_as_printed(p.setting)),
}


def tried(sides: Sides, problems: Sequence[Problem]) -> list[Case]:
    return [Case(problem.label, *map(float, sides(problem))) for problem in problems]


def along(sides: Sides, sequences: Mapping[str, Sequence[Problem]]) -> Outcome:
    return rate({name: tried(sides, problems) for name, problems in sequences.items()})


def rates() -> Iterator[Check]:
    growing_sizes = {
        "k grows": [build_problem(k=6 * step) for step in STEPS],
        "n grows": [build_problem(n=6 * step) for step in STEPS],
        "M grows": [build_problem(M=step) for step in STEPS],
        "d grows": [build_problem(d=4 * step, n=8 * step, k=8 * step) for step in STEPS[:4]],
    }
    extreme_variances = {
        "tasks grow alike": [
            build_problem(task_variance=1 / step, source_noise_variance=1 / step) for step in STEPS
        ],
        "noise grows": [
            build_problem(source_noise_variance=step, novel_noise_variance=step) for step in STEPS
        ],
    }
    few_shots = {"d grows at a fixed k": [build_problem(d=d, n=d) for d in (8, 32, 128)]}
    for statement, sides in RATES.items():
        yield Check(statement, IN_SIZES, along(sides, growing_sizes), relied_on=False)
        if statement != "Lemma 20":  # its O() shows no variance, so the constant must hold them
            # The ICLR version's condition rules out endless noise, and endless d at a fixed k.
            versions = [ARXIV] if statement == "Theorem 5" else BOTH_VERSIONS
            yield Check(statement, IN_VARIANCES, along(sides, extreme_variances), False, versions)
    yield Check("Theorem 5", "with k < d", along(RATES["Theorem 5"], few_shots), False, [ARXIV])


def trial(cases: int, rng: np.random.Generator) -> Trial[Problem]:
    return Trial([COVERED], cases, rng)


def checks(cases: int, rng: np.random.Generator) -> Iterator[Check]:
    court = trial(cases, rng)
    yield from rates()
    yield from map(court.check, CLAIMS)
    for claim in IDENTITIES:
        outcome = identity(tried(claim.sides, court.problems()), LIMIT_TOLERANCE)
        yield Check(claim.statement, claim.form, outcome, versions=claim.versions)
