from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import metabounds
from metabounds.linear.compression import CompressedTasks
from metabounds.linear.posterior import NovelFit, SourceFit
from metabounds.linear.reconstruction import fitted_curve, one_draw, substituted_risk
from metabounds.linear.risk import map_risk, prior_offset

PUBLISHED = pd.read_csv(Path(metabounds.__file__).parents[1] / "resources/published_values.csv")


def ratios(figure, name, draws):
    rows = PUBLISHED[(PUBLISHED.figure == figure) & (PUBLISHED.curve == name)]
    curve, rng = fitted_curve(figure, name, rows.x), np.random.default_rng(0)
    return np.mean([one_draw(curve, rng) for _ in range(draws)], axis=0).T / rows.risk.to_numpy()


def test_the_two_risks_differ_by_the_substitution_alone():
    rng, inv = np.random.default_rng(0), np.linalg.inv
    Xs, X, thetas = rng.normal(size=(4, 5, 3)), rng.normal(size=(2, 3)), rng.normal(size=(5, 3))
    weights = Xs.mT @ inv(0.3 * Xs @ Xs.mT + 0.7 * np.eye(5))
    S = inv((weights @ Xs).sum(axis=0))
    bias = S @ (weights @ Xs @ thetas[:4, :, None]).sum(axis=0) - thetas[4, :, None]
    moment = bias @ bias.T + 0.7 * S @ (weights @ weights.mT).sum(axis=0) @ S
    Sigma, F = 0.3 * np.eye(3) + S, X.T @ X / 0.2
    P = inv(F + inv(Sigma))
    substituted, true = (np.trace(P @ (F + G @ moment @ G) @ P) for G in (Sigma, inv(Sigma)))

    source = SourceFit(CompressedTasks(Xs).roots, np.sqrt(0.3) * np.eye(3), 0.7)
    offset = prior_offset(source, thetas[:4], thetas[4])
    problem = source, NovelFit(X, source.prior_factor), offset, 0.2
    assert substituted_risk(*problem) == pytest.approx(substituted, rel=1e-10)
    assert map_risk(*problem).total == pytest.approx(true, rel=1e-10)


def test_the_thousand_shot_curve_is_matched_and_not_by_the_true_risk():
    substituted, true = ratios("3A", "M50_n20_k1000", draws=60)
    assert substituted == pytest.approx(np.ones(12), rel=0.1)
    assert true[-1] < 1e-3


@pytest.mark.parametrize("name", ["vary_k", "vary_M"])
def test_panel_b_is_matched_in_shape_but_not_in_level(name):
    substituted = ratios("3B", name, draws=8)[0, 1:]
    assert substituted.max() / substituted.min() < 1.5
    assert 1.4 < np.exp(np.abs(np.log(substituted).mean())) < 2.3
