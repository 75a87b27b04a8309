import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from metabounds.linear.normal_mean import FINE, MEDIUM, Atoms, Quadrature, minimax_lower_bound


@pytest.mark.parametrize("t", [0.1, 0.5, 1.0])
def test_a_short_interval_has_the_risk_of_its_two_ends(t):
    exact = t**2 * quad(lambda z: (1 - np.tanh(t * (t + z))) * norm.pdf(z), -12, 12)[0]
    assert 0.99 * exact <= minimax_lower_bound(t) <= exact


@pytest.mark.parametrize("t", [1.3, 1.5, 1.6, 1.7, 2, 3, 6, 12, 13, 100])
def test_the_bound_is_within_a_quarter_of_linear_shrinkage(t):
    assert 0.8 <= minimax_lower_bound(t) / (t**2 / (1 + t**2)) <= 1


def test_the_risks_in_three_dimensions_match_simulation():
    rng = np.random.default_rng(0)
    means, targets, prior = rng.normal(size=(6, 3)), rng.normal(size=(6, 2)), rng.dirichlet([2] * 6)
    seen = means[:, None] + rng.standard_normal((6, 20_000, 3))
    gaps = seen[:, :, None] - np.vstack([means, -means])
    posterior = np.tile(prior, 2) * np.exp(-np.sum(gaps**2, axis=-1) / 2)
    estimates = posterior @ np.vstack([targets, -targets]) / posterior.sum(axis=-1, keepdims=True)
    errors = np.sum((estimates - targets[:, None]) ** 2, axis=-1)
    gaps = Atoms(means, targets, MEDIUM).risks(prior) - errors.mean(axis=1)
    assert np.all(np.abs(gaps) < 4 * errors.std(axis=1) / np.sqrt(20_000))


@pytest.mark.parametrize("rule", [FINE, MEDIUM])
@pytest.mark.parametrize("width", [0.3, 1, 2, 3, 6, 10])
def test_the_quadrature_keeps_to_its_stated_error(rule, width):
    points = np.linspace(0, width, 17)[:, None]
    atoms = Atoms(points, points, rule)
    prior = atoms.unfavourable_prior(200)
    exact = Atoms(points, points, Quadrature(0.02, 12, 0)).bayes_risk(prior)
    assert exact * (1 - 2 * rule.relative_error) <= atoms.bayes_risk(prior) <= exact
