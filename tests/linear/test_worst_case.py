import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from metabounds import HierarchicalModel
from metabounds.linear.worst_case import worst_bias

MODEL = HierarchicalModel(0.05, 0.3, 1.0)


@pytest.mark.parametrize(("sizes", "k"), [([1, 2, 5], 1), ([4, 0, 1], 3), ([3], 0)])
def test_a_direct_search_over_the_parameters_finds_the_same_risk(sizes, k):
    rng = np.random.default_rng(k)
    sources, novel = [rng.normal(size=(n, 2)) * [1, 4] for n in sizes], rng.normal(size=(k, 2))

    def loss(angles):
        thetas = 2 * np.column_stack([np.cos(angles), np.sin(angles)])
        return -MODEL.risk(sources, thetas[1:], novel, thetas[0]).total

    found = -min(minimize(loss, rng.uniform(0, 6, len(sizes) + 1)).fun for _ in range(5))
    bracket = MODEL.worst_case_risk(sources, novel, radius=2)
    assert found <= bracket.upper * (1 + 1e-12)
    assert found == pytest.approx(bracket.lower, rel=1e-6)


@given(st.integers(0, 1000), st.integers(1, 12), st.integers(1, 3))
def test_the_bracket_holds_a_grid_search(seed, tasks, rank):
    rng = np.random.default_rng(seed)
    maps = rng.normal(size=(tasks, 3, 3)) * (np.arange(3) < rank)
    directions = rng.normal(size=(3, 20_000))
    directions /= np.linalg.norm(directions, axis=0)
    searched = np.linalg.norm(maps.mT @ directions, axis=1).sum(axis=0).max() ** 2
    bracket = worst_bias(maps)
    assert bracket.lower <= 1.01 * searched
    assert searched <= bracket.upper * (1 + 1e-12) <= np.pi / 2 * bracket.lower


@pytest.mark.parametrize("seed", [7, 13, 22])
def test_an_open_bracket_does_not_depend_on_rounding(seed):
    rng = np.random.default_rng(seed)
    designs = rng.normal(size=(10, 40, 4)), rng.normal(size=(2, 4))
    model, ends = HierarchicalModel(0.1, 0.1, 1.0), []
    for _ in range(8):
        nudged = (design * (1 + 1e-15 * rng.normal(size=design.shape)) for design in designs)
        bracket = model.worst_case_risk(*nudged, radius=1)
        ends.append([bracket.lower, bracket.upper])
    assert np.ptp(ends, axis=0).max() < 1e-11
