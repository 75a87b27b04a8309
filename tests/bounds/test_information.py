import math
from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.spatial.distance import pdist
from scipy.stats import norm

from metabounds import HierarchicalModel, bounds

TABLE = np.array([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.0, 0.5, 0.5], [0.3, 0.3, 0.4]])
ZERO_ONE = {"delta": 0.5, "psi": math.ceil}


def by_every_sequence(M, n, k, sampling):
    """The joint law, summed over every ordering and every sequence of symbols."""
    joint, orderings = Counter(), list(permutations(range(4), M + 1))
    for y, *others in orderings:
        mixture = TABLE[others].sum(axis=0) / max(M, 1)
        laws = [TABLE[j] if sampling == "product" else mixture for j in others for _ in range(n)]
        for symbols in product(range(3), repeat=M * n + k):
            chance = math.prod(
                law[s] for law, s in zip(laws + [TABLE[y]] * k, symbols, strict=True)
            )
            joint[y, symbols[: M * n], symbols[M * n :]] += chance / len(orderings)

    def entropy(*kept):
        marginal = Counter()
        for outcome, chance in joint.items():
            marginal[tuple(outcome[axis] for axis in kept)] += chance
        return -sum(p * math.log2(p) for p in marginal.values() if p)

    informations = [entropy(0) + entropy(*data) - entropy(0, *data) for data in ([1], [2], [1, 2])]
    hits = sum(max(joint[y, w, z] for y in range(4)) for w, z in {key[1:] for key in joint})
    return [*informations, 1 - hits]


@pytest.mark.parametrize("sampling", ["product", "mixture"])
@pytest.mark.parametrize(("M", "n", "k"), [(0, 0, 2), (1, 3, 0), (2, 2, 1), (3, 1, 2), (2, 0, 1)])
def test_enumeration_matches_a_sum_over_every_sequence(M, n, k, sampling):
    found = bounds.DiscreteEnvironment(TABLE).decoding(M=M, n=n, k=k, sampling=sampling)
    assert list(vars(found).values()) == pytest.approx(
        by_every_sequence(M, n, k, sampling), abs=1e-12
    )


@pytest.mark.parametrize("sizes", [(3, 10**9, 1), (3, 40, 1), (1, 1, 10**6)])
def test_a_large_enumeration_is_refused(sizes):
    with pytest.raises(ValueError, match="Reduce the sizes"):
        bounds.DiscreteEnvironment(TABLE).decoding(**dict(zip("Mnk", sizes, strict=True)))


def test_the_bounds_are_the_printed_formulas():
    local = {"members": 64, "k": 2, "max_kl_bits": 0.5, "delta": 3.0}
    assert bounds.theorem4(**local) == pytest.approx(9 * (1 - 2 / 6))
    assert bounds.corollary2(M=7, n=18, **local) == pytest.approx(9 * (1 - 3 / 6))
    assert bounds.corollary3(M=32, **local, psi=abs) == pytest.approx(3 * (5 - 1 - 1) / 6)
    informations = {"source_information_bits": 1, "novel_information_bits": 2}
    assert bounds.theorem1(members=64, delta=3, **informations) == pytest.approx(3)
    assert bounds.lemma7(members=64, conditional_entropy_bits=4) == pytest.approx(0.5)
    kl = [[0, 1, 2], [3, 0, 4], [5, 3, 0]]
    assert bounds.lemma9_bits(kl, k=5) == pytest.approx(5 * 18 / 9)
    assert bounds.lemma11_bits(kl, M=2, n=4) == bounds.lemma12_bits(kl, points=8) == 8 * 18 / 18


def test_an_infinite_divergence_gives_a_vacuous_bound_unless_there_is_no_data():
    local = {"members": 4, "max_kl_bits": bounds.DiscreteEnvironment(TABLE).kl_matrix_bits.max()}
    assert [bounds.theorem4(k=k, **local, **ZERO_ONE) for k in (0, 1)] == [0.5, 0]


def test_a_fully_observed_environment_is_outside_corollary_3():
    with pytest.raises(bounds.OutsideAssumptions, match=r"M \+ 2 <= members"):
        bounds.corollary3(members=4, M=3, k=1, max_kl_bits=0.1, delta=1)


def test_nats_in_place_of_bits_would_break_theorem_4():
    table = np.where(np.eye(128), 0.5, 0.5 / 127)
    bits = bounds.DiscreteEnvironment(table).kl_matrix_bits.max()
    right, wrong = (
        bounds.theorem4(members=128, k=1, max_kl_bits=kl, **ZERO_ONE)
        for kl in (bits, bits * math.log(2))
    )
    assert right < 0.5 < wrong  # guessing the symbol itself errs half of the time


@pytest.mark.parametrize("sampling", ["product", "mixture"])
def test_monte_carlo_matches_quadrature_for_two_members(sampling):
    tasks = bounds.GaussianEnvironment([[-0.3], [0.3]], [[1.0], [-1.0]], noise_variance=0.8)
    found = tasks.decoding(M=1, n=3, k=2, sampling=sampling, draws=20_000)

    def information(points):
        t = 0.3 * math.sqrt(points / 0.8)
        return 1 - quad(lambda z: norm.pdf(z) * math.log2(1 + math.exp(-2 * t * (t + z))), -9, 9)[0]

    exact = [information(3), information(2), information(5), norm.sf(0.3 * math.sqrt(5 / 0.8))]
    errors = np.array(list(vars(found.standard_error).values()))
    assert (np.abs(np.subtract(list(vars(found.estimate).values()), exact)) < 4 * errors).all()
    assert errors.max() < 0.003
    assert tasks.kl_matrix_bits[0, 1] == pytest.approx(0.6**2 / 1.6 / math.log(2))


def test_both_samplings_level_off_when_members_stay_unseen():
    tasks = bounds.GaussianEnvironment(np.arange(5.0)[:, None], [[1.0]], noise_variance=0.01)
    ordered, mixed = (
        tasks.decoding(M=2, n=40, k=0, sampling=sampling, draws=50).estimate.source_information_bits
        for sampling in ("product", "mixture")
    )
    assert (ordered, mixed) == pytest.approx([math.log2(5 / 3)] * 2)


@pytest.mark.parametrize("d", range(1, 11))
def test_the_packing_is_one(d):
    points = bounds.ball_packing(d, 0.1)
    assert points.shape == (2**d + 1, d)
    assert pdist(points).min() >= 0.2 - 1e-12
    assert np.linalg.norm(points, axis=1).max() <= 0.4 + 1e-12


@pytest.mark.parametrize("noise", [0.01, 1, 1000])
def test_the_proof_on_a_real_packing_lies_between_theorem_5_and_the_minimax_risk(noise):
    rng = np.random.default_rng(0)
    sources, novel = rng.normal(size=(6, 9, 4)), rng.normal(size=(7, 4))
    found = bounds.theorem5_on_designs(sources, novel, noise_variance=noise)
    model = HierarchicalModel(1, noise, noise)
    variance = bounds.least_squares_variance(novel, noise)
    assert (
        bounds.theorem5(bounds.RegressionSetting.from_designs(model, sources, novel)) < found.risk
    )
    assert found.risk < bounds.ball_minimax(novel_estimator_variance=variance).lower
    gap = novel @ (found.parameters[3] - found.parameters[8])
    assert found.novel_kl_matrix_bits[3, 8] == pytest.approx(gap @ gap / (2 * noise * math.log(2)))
