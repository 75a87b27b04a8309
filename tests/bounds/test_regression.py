from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metabounds import HierarchicalModel, bounds
from metabounds.bounds.audit.problems import Problem, build_problem
from metabounds.bounds.audit.regression import COVERED
from metabounds.bounds.overview import Overview

UPPER = [bounds.lemma17, bounds.lemma18a, bounds.lemma19, bounds.lemma20, bounds.theorem6]
problems = st.integers(0, 10**6).map(
    lambda s: COVERED.problem(COVERED.draw(np.random.default_rng(s)))
)


def in_other_units(problem, inputs, response):
    """Scale x and y. The coefficients then scale by response / inputs."""
    task, source, novel = (response**2 * value for value in vars(problem.model).values())
    model = HierarchicalModel(task / inputs**2, source, novel)
    return Problem("", model, inputs * np.array(problem.sources), inputs * problem.design)


@given(problems, st.floats(0.1, 10))
def test_the_bounds_enclose_the_exact_risks(problem, radius):
    worst = problem.model.worst_case_risk(problem.sources, problem.design, radius)
    variance = bounds.least_squares_variance(problem.design, problem.model.novel_noise_variance)
    minimax = bounds.ball_minimax(novel_estimator_variance=variance, radius=radius)
    assert minimax.lower <= worst.upper <= bounds.theorem6(problem.setting, radius) * (1 + 1e-9)


@given(problems, st.floats(0.01, 100), st.floats(0.01, 100))
def test_risks_follow_a_change_of_units(problem, inputs, response):
    def risks(p, radius):
        worst = p.model.worst_case_risk(p.sources, p.design, radius).lower
        limit = bounds.large_n_limit(p.model, 3, p.design, radius).worst_case
        lemmas = bounds.lemma17(p.setting), bounds.lemma19(p.setting)
        return np.array([worst, limit, *lemmas, bounds.theorem6(p.setting, radius)])

    scale = response / inputs
    other = in_other_units(problem, inputs, response)
    np.testing.assert_allclose(risks(other, scale), scale**2 * risks(problem, 1), rtol=1e-6)


def test_lemma_19_as_printed_changes_with_the_units_and_fails():
    problem = in_other_units(build_problem(d=1, M=1, n=1, k=1), 2, 2)
    assert problem.variance == pytest.approx(5 / 8)
    assert bounds.lemma19_as_printed(problem.setting) == pytest.approx(75 / 128)
    assert bounds.lemma19_as_printed(in_other_units(problem, 0.5, 0.5).setting) > 5 / 8


def test_theorems_5_and_6_as_printed_fail():
    noisy = build_problem(
        d=3, M=1, n=3, k=3, source_noise_variance=441, novel_noise_variance=441
    ).setting
    assert bounds.theorem5_as_printed(noisy) == pytest.approx(441 / 432)  # guessing 0 risks 1
    assert bounds.theorem5(noisy) == pytest.approx(1 / 48)
    alike = build_problem(d=1, M=1, n=1, k=1, task_variance=0.01, source_noise_variance=0.01)
    risk = alike.model.risk(alike.sources, [[1]], alike.design, [-1]).total
    assert 250 * bounds.theorem6_as_printed(alike.setting) < risk <= bounds.theorem6(alike.setting)


@pytest.mark.parametrize("rows", [3, 5])
def test_the_constants_match_dense_matrices(rows):
    rng, model = np.random.default_rng(0), HierarchicalModel(0.3, 0.7, 1.1)
    source, novel = rng.normal(size=(rows, 3)), rng.normal(size=(4, 3))
    c = bounds.theorem6_constants(bounds.RegressionSetting.from_designs(model, [source] * 2, novel))
    covariance = 0.3 * source @ source.T + 0.7 * np.eye(rows)
    precision = source.T @ np.linalg.solve(covariance, source)
    found = c.kappa, c.kappa_novel, c.kappa_source_covariance, c.kappa_tau
    assert found == pytest.approx(
        [np.linalg.cond(x) for x in (source, novel, covariance, precision)]
    )
    prior = 0.3 * np.eye(3) + np.linalg.inv(2 * precision)
    weakest = np.linalg.eigvalsh(novel.T @ novel)[0]
    expected = 4 * (1 + 1.1 / weakest / np.linalg.eigvalsh(prior)[-1])
    assert c.C < c.C_corrected == pytest.approx(expected)


@pytest.mark.parametrize("bound", [*UPPER, bounds.theorem6_as_printed])
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"k": 2}, "k >= d"),
        ({"n": 2}, "n >= d"),
        ({"M": 0}, "a source task"),
        ({"novel_singular_values": (0, 1)}, "full rank"),
        ({"model": HierarchicalModel(0, 1, 1)}, "task variance"),
    ],
)
def test_a_bound_declines_what_it_does_not_cover(bound, changes, message):
    with pytest.raises(bounds.OutsideAssumptions, match=message):
        bound(replace(build_problem().setting, **changes))


@pytest.mark.parametrize("k", [0, 2, 6])
def test_the_large_n_limit_is_approached(k):
    rng, model = np.random.default_rng(1), HierarchicalModel(0.2, 1, 0.5)
    sources, novel = rng.normal(size=(3, 200_000, 3)), rng.normal(size=(k, 3))
    found = model.worst_case_risk(sources, novel).lower, model.bayes_risk(sources, novel)
    assert found == pytest.approx(tuple(vars(bounds.large_n_limit(model, 3, novel)).values()), 1e-3)


@pytest.mark.parametrize("k", [2, 5])
def test_the_overview_matches_the_model_on_real_designs(k):
    model, shape = HierarchicalModel(0.2, 0.6, 0.5), np.diag([2, 1, 0.5])
    sources, novel = [np.sqrt(7) * np.eye(7, 3) @ shape] * 4, np.sqrt(k) * np.eye(k, 3) @ shape
    setting = bounds.RegressionSetting.from_designs(model, sources, novel)
    entries = Overview(replace(setting, novel_singular_values=(0.5, 2))).entries(0.1)
    values = {entry.key: entry.value for entry in entries}
    assert values["map_worst_case"] == pytest.approx(model.worst_case_risk(sources, novel).upper)
    assert values["bayes_risk"] == pytest.approx(model.bayes_risk(sources, novel))
    assert (values["theorem6"] is None) == (values["related_upper"] is None) == (k < 3)


def test_numpy_integers_do_not_overflow():
    sizes = {"M": 50_000, "n": 50_000, "k": 10_000}
    narrow = {name: np.int32(size) for name, size in sizes.items()}
    plain, other = (replace(build_problem().setting, **given) for given in (sizes, narrow))
    assert bounds.theorem5(other) == bounds.theorem5(plain)
    assert bounds.corollary2(members=2**20, **narrow, max_kl_bits=1e-3, delta=1) == pytest.approx(
        0.3308, 1e-3
    )


@pytest.mark.parametrize("unit", [1e-150, 1e150])
@pytest.mark.parametrize("bound", [*UPPER, bounds.theorem5, bounds.theorem5_as_printed])
def test_a_bound_keeps_its_value_in_extreme_units(bound, unit):
    plain = build_problem(source_condition=3, novel_condition=2)
    assert bound(in_other_units(plain, unit, unit).setting) == pytest.approx(bound(plain.setting))


def test_a_tiny_singular_value_gives_the_limit_and_no_error():
    def bound(smallest):
        singular_values = {"novel_singular_values": (smallest, 1)}
        return bounds.theorem6(replace(build_problem().setting, **singular_values))

    assert bound(1e-200) == pytest.approx(bound(1e-9)) == pytest.approx(bound(5e-324))
    weak_sources = replace(build_problem().setting, source_singular_values=(1e-200, 1))
    assert bounds.lemma19(weak_sources) < bounds.theorem6(weak_sources) == np.inf
    assert np.inf == bounds.theorem6_constants(weak_sources).A


@pytest.mark.filterwarnings("error")
def test_values_past_the_range_of_floats_become_infinite():
    model = HierarchicalModel(1, 1, 1)
    assert bounds.theorem6(build_problem().setting, radius=1e200) == np.inf
    assert bounds.least_squares_variance([[1e-200]], 1) == np.inf
    assert bounds.least_squares_variance([[1e-200]], 1e-300) == pytest.approx(1e100)
    assert bounds.large_n_limit(model, 1, [[1]], radius=1e200).worst_case == np.inf
    assert bounds.large_n_limit(model, 1, [[1e200]]).worst_case == 0
    wide = bounds.ball_minimax(novel_estimator_variance=2, radius=1e200)
    assert (wide.lower, wide.upper) == pytest.approx((2, 2))
