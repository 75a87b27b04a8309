"""Section 5 and Appendix C, against exact risks.

Brackets are read with caution: a corrected bound must clear the whole bracket, and a printed
form counts as violated only if the whole bracket is on its wrong side.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from metabounds import bounds
from metabounds.bounds.audit.checks import Case, Outcome, identity, inequality, rate
from metabounds.bounds.audit.problems import (
    Problem,
    extreme_variances,
    growing_sizes,
    plain_problem,
    random_problems,
)
from metabounds.bounds.audit.verdicts import AS_PRINTED, CORRECTED, IN_SIZES, IN_VARIANCES, Check

Sides = Callable[[Problem], tuple[float, float]]


def tried(sides: Sides, problems: Sequence[Problem]) -> list[Case]:
    return [Case(problem.label, *map(float, sides(problem))) for problem in problems]


def along(sides: Sides, sequences: Mapping[str, Sequence[Problem]]) -> Outcome:
    return rate({name: tried(sides, problems) for name, problems in sequences.items()})


def posterior_norm(p: Problem) -> float:
    return float(np.linalg.norm(p.novel.covariance_factor(p.model.novel_noise_variance), 2) ** 2)


def tau_share(p: Problem) -> float:
    largest = float(np.linalg.norm(p.source.tau_factor, 2) ** 2)
    return (largest / (p.model.task_variance + largest)) ** 2


def noise_share(p: Problem, on_range: bool = False) -> float:
    """The norm of v C^-1 for a source task's covariance C, or of its part on the range of X."""
    (M, n, _), ratio = p.sources.shape, p.model.task_variance / p.model.source_noise_variance
    factors = np.concatenate([np.sqrt(ratio) * p.sources, np.tile(np.eye(n), (M, 1, 1))], axis=2)
    if on_range:
        factors = np.linalg.qr(p.sources)[0].mT @ factors
    return float(np.linalg.svdvals(factors).min() ** -2)


def packing_sides(p: Problem) -> tuple[float, float]:
    noise = p.model.novel_noise_variance
    return bounds.theorem5_on_designs(
        p.sources, p.design, noise_variance=noise
    ).risk, p.minimax.lower


def limit_sides(p: Problem) -> tuple[float, float]:
    """Source noise far below the task variance stands for endless source data."""
    weakest = p.setting.n * p.setting.source_singular_values[0] ** 2
    sharp = replace(p.model, source_noise_variance=1e-12 * p.model.task_variance * weakest)
    return sharp.worst_case_risk(p.sources, p.design).upper, limit(p)


def limit(p: Problem) -> float:
    return bounds.large_n_limit(p.model, p.setting.M, p.design).worst_case


VALID: dict[tuple[str, str], Sides] = {
    ("Lemma 17", AS_PRINTED): lambda p: (posterior_norm(p), bounds.lemma17(p.setting)),
    ("Lemma 18", "first part"): lambda p: (tau_share(p), bounds.lemma18a(p.setting)),
    ("Lemma 18", CORRECTED): lambda p: (noise_share(p), bounds.lemma18b(p.setting)),
    ("Lemma 18", f"{CORRECTED}, on the range of X"): lambda p: (
        noise_share(p, on_range=True),
        bounds.lemma18b_as_printed(p.setting),
    ),
    ("Lemma 19", CORRECTED): lambda p: (p.variance, bounds.lemma19(p.setting)),
    ("Lemma 20", CORRECTED): lambda p: (p.bias.upper, bounds.lemma20(p.setting)),
    ("Theorem 6", CORRECTED): lambda p: (p.variance + p.bias.upper, bounds.theorem6(p.setting)),
}
PRINTED: dict[tuple[str, str], Sides] = {
    ("Lemma 18", "second part"): lambda p: (noise_share(p), bounds.lemma18b_as_printed(p.setting)),
    ("Lemma 19", AS_PRINTED): lambda p: (p.variance, bounds.lemma19_as_printed(p.setting)),
}
RATES: dict[str, Sides] = {
    "Theorem 5": lambda p: (bounds.theorem5_as_printed(p.setting), p.minimax.upper),
    "Theorem 6": lambda p: (p.variance + p.bias.lower, bounds.theorem6_as_printed(p.setting)),
    "Section 5.3": lambda p: (limit(p), bounds.large_n_limit_as_printed(p.setting)),
    "Lemma 20": lambda p: (p.bias.lower, bounds.lemma20_as_printed(p.setting)),
}


def checks(cases: int, rng: np.random.Generator) -> Iterator[Check]:
    problems = [
        plain_problem(d=1, M=1, n=1, k=1, source=4, novel=4, scale=2),
        plain_problem(d=1, M=1, n=2, k=1),
        *random_problems(cases, rng),
    ]
    sizes, variances = growing_sizes(), extreme_variances()
    for (statement, form), sides in PRINTED.items():
        yield Check(statement, form, inequality(tried(sides, problems)), relied_on=False)
    for statement, sides in RATES.items():
        yield Check(statement, IN_SIZES, along(sides, sizes), relied_on=False)
        if statement != "Lemma 20":  # its O() shows no variance, so the constant must hold them
            yield Check(statement, IN_VARIANCES, along(sides, variances), relied_on=False)
    few_shots = {"d grows at a fixed k": [plain_problem(d=d, n=d) for d in (8, 32, 128)]}
    yield Check("Theorem 5", "with k < d", along(RATES["Theorem 5"], few_shots), relied_on=False)
    for (statement, form), sides in VALID.items():
        yield Check(statement, form, inequality(tried(sides, problems)))

    variance = tried(lambda p: (p.variance, p.variance_by_impulses()), problems)
    yield Check("Lemma 16", AS_PRINTED, identity(variance))
    yield Check("Section 5.3", CORRECTED, identity(tried(limit_sides, problems), tolerance=1e-6))
    planes = [problem for problem in problems if problem.setting.d >= 2]
    capped = tried(lambda p: (bounds.theorem5(p.setting), p.minimax.lower), planes)
    yield Check("Theorem 5", CORRECTED, inequality(capped))
    packed = inequality(tried(packing_sides, planes))
    yield Check("Theorem 5", f"{CORRECTED}, on a real packing", packed)
