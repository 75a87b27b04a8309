import math

import numpy as np
import pytest

from metabounds import HierarchicalModel, bounds
from metabounds.bounds.discrete import likelihoods


@pytest.mark.parametrize(("source", "novel", "sharpest"), [(1, 3, 9 / 2), (3, 1, 9 / 4)])
def test_theorem5_takes_the_sharper_kind_of_task(source, novel, sharpest):
    setting = bounds.RegressionSetting(
        model=HierarchicalModel(0.1, source_noise_variance=4, novel_noise_variance=2),
        d=3,
        M=4,
        n=6,
        k=7,
        source_singular_values=(0.5, source),
        novel_singular_values=(0.5, novel),
    )
    precision = sharpest * (4 * 6 / 2**3 + 7)
    assert bounds.theorem5_as_printed(setting) == pytest.approx(1 / (128 * precision))
    assert bounds.theorem5(setting) == pytest.approx(math.log(2) / (96 * precision))


@pytest.mark.parametrize("shape", [(2, 3), (3, 2), (1, 1)])
def test_divergences_need_a_square_matrix_of_two_members_or_more(shape):
    with pytest.raises(ValueError, match="must be square"):
        bounds.lemma9_bits(np.zeros(shape), k=1)


def test_two_small_tables_whose_product_is_too_large_are_refused():
    coins = np.array([[0.4, 0.6], [0.6, 0.4]])
    with pytest.raises(ValueError, match="cells in a table of outcomes"):
        likelihoods(coins, M=1, n=4000, k=4000, sampling="product")
