import numpy as np
import pytest

from metabounds import HierarchicalModel
from metabounds.linear.polynomials import draw_sample
from metabounds.linear.sweep import Sweep, exact_risks, simulated_errors

SWEEP = Sweep(0.1, 0.05, [2, 6], [0, 2, 9], [1e-8, 1.0])


def sample(M=6, k=9):
    return draw_sample(0, [0, 1, 2], 0.1, draws=4, sizes={"M": M, "n": 5, "k": k})


def test_the_sweep_agrees_with_the_public_model():
    data = sample()
    for risks, (sources, novel) in zip(exact_risks(SWEEP, data), data.designs(), strict=True):
        for parts, (M, k, noise) in zip(risks, SWEEP.points(), strict=True):
            risk = HierarchicalModel(0.1, 0.05, noise).risk(
                sources[:M], data.source_parameters[:M], novel[:k], data.novel_parameter
            )
            assert tuple(parts) == pytest.approx((risk.bias_squared, risk.variance), rel=1e-9)


def test_simulation_scatters_about_the_formula_by_its_standard_error():
    exact = exact_risks(SWEEP, sample()).sum(axis=-1)
    repeats = (simulated_errors(SWEEP, sample(), 2000, np.random.default_rng(i)) for i in range(15))
    scores = np.array([(r[..., 0] - exact) / np.sqrt(r[..., 1]) for r in repeats])
    assert np.abs(scores).max() < 4.5
    assert 0.8 < scores.std() < 1.2


def test_a_smaller_sample_is_a_prefix_of_a_larger_one():
    small, large = vars(sample(M=2, k=3)), vars(sample())
    for name, values in small.items():
        np.testing.assert_array_equal(values, large[name][: len(values)])
