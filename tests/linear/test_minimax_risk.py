from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize

from metabounds import HierarchicalModel, bounds
from metabounds.linear.minimax import lower
from metabounds.linear.minimax.bracket import RelatedTasks
from metabounds.linear.minimax.upper import best_linear_rule
from metabounds.linear.normal_mean import MEDIUM, Atoms, Quadrature
from metabounds.linear.polynomials import features

MODEL = HierarchicalModel(task_variance=0.1, source_noise_variance=0.3, novel_noise_variance=0.5)
SDS = np.sqrt([0.5, 0.3])


def ragged(sizes, k, d, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(n, d)) for n in sizes], rng.normal(size=(k, d))


def as_matrix(estimator, sizes, k):
    """The map from all responses, the novel ones first, found by calling the estimator."""
    columns = (np.split(unit, np.cumsum([k, *sizes])[:-1]) for unit in np.eye(k + sum(sizes)))
    return np.array([estimator(sources, novel) for novel, *sources in columns]).T


@pytest.mark.parametrize("distance", [0, 0.05, 0.5, 30])
def test_designs_of_one_shape_give_the_closed_form(distance):
    shape = np.random.default_rng(0).normal(size=(4, 3))
    sources, novel = [np.vstack([shape] * 2)] * 5, shape
    closed = bounds.related_task_minimax(
        pooled_estimator_variance=bounds.least_squares_variance(np.vstack(sources), 0.3),
        novel_estimator_variance=bounds.least_squares_variance(novel, 0.5),
        radius=distance,
    )
    risk = MODEL.minimax_risk(sources, novel, task_distance=distance)
    assert risk.upper == pytest.approx(closed.upper, rel=1e-3)
    assert 0.998 * closed.lower <= risk.lower <= closed.upper


@pytest.mark.parametrize(("sizes", "k"), [([0], 1), ([0], 4), ([], 4)])
def test_sources_without_rows_leave_the_closed_form_on_a_ball(sizes, k):
    sources, novel = ragged(sizes, k, 2)
    variance = bounds.least_squares_variance(novel, 0.5)
    closed = bounds.ball_minimax(novel_estimator_variance=variance, radius=0.8)
    risk = MODEL.minimax_risk(sources, novel, task_distance=1, novel_radius=0.8)
    assert risk.upper == pytest.approx(closed.upper, rel=1e-3)
    assert 0.995 * closed.lower <= risk.lower <= closed.upper


def test_without_sources_a_free_task_is_left_to_least_squares():
    _, novel = ragged([], 4, 2)
    risk, variance = (
        MODEL.minimax_risk([], novel, task_distance=1),
        0.5 * np.linalg.inv(novel.T @ novel),
    )
    assert [risk.lower, risk.upper] == pytest.approx([np.trace(variance)] * 2)
    assert risk.estimator([], [1, 2, 3, 4]) == pytest.approx(MODEL.mle(novel, [1, 2, 3, 4]))


@pytest.mark.parametrize(("radius", "queries"), list(product([None, 1.5], [None, 2])))
def test_the_estimator_attains_the_upper_end_in_simulation(radius, queries):
    rng, sizes = np.random.default_rng(1), [2, 5, 1, 0]
    sources, novel = ragged(sizes, 2, 3)
    query = rng.normal(size=(queries, 3)) if queries else None
    risk = MODEL.minimax_risk(
        sources, novel, task_distance=0.7, novel_radius=radius, query_design=query
    )
    theta, offsets = risk.worst_novel_parameter, risk.worst_source_parameters
    offsets = offsets - theta
    assert np.linalg.norm(offsets, axis=1).max() <= 0.7 + 1e-12
    assert np.linalg.norm(theta) <= (radius or 0) + 1e-12
    theta = theta + (0 if radius else 1000)  # a free novel task may be anywhere
    clean = np.concatenate([novel @ theta, *map(np.matmul, sources, theta + offsets)])
    responses = rng.normal(clean, np.repeat(SDS, [2, 8]), (100_000, 10))
    errors = responses @ as_matrix(risk.estimator, sizes, 2).T - theta
    losses = np.mean((errors @ query.T) ** 2, axis=1) if queries else np.sum(errors**2, axis=1)
    assert losses.mean() == pytest.approx(risk.attained, abs=4 * losses.std() / 100_000**0.5)
    assert 0.98 * risk.upper <= risk.attained <= risk.upper
    assert risk.lower <= risk.upper <= 1.3 * risk.lower


def test_a_search_over_the_class_finds_nothing_above_the_upper_end():
    sizes, rng = [1, 3, 2], np.random.default_rng(2)
    sources, novel = ragged(sizes, 1, 2)
    risk = MODEL.minimax_risk(sources, novel, task_distance=0.7, novel_radius=1.2)
    matrix = as_matrix(risk.estimator, sizes, 1)
    variance = np.sum((matrix * np.repeat(SDS, [1, 6])) ** 2)

    def negative_risk(angles):
        units = np.column_stack([np.cos(angles), np.sin(angles)])
        theta = 1.2 * units[0]
        clean = np.concatenate([novel @ theta, *map(np.matmul, sources, theta + 0.7 * units[1:])])
        return -variance - np.sum((matrix @ clean - theta) ** 2)

    found = -min(minimize(negative_risk, rng.uniform(0, 7, 4)).fun for _ in range(6))
    assert risk.attained * (1 - 1e-6) <= found <= risk.upper * (1 + 1e-9)


def brute_force(means, targets, steps):
    """Bracket the minimax risk on a finite class: a prior's Bayes risk, and its rule's worst."""
    axis = np.arange(-7, 7.1, 0.7)
    grid = np.array(list(product(axis, repeat=means.shape[1])))
    masses = np.exp(means @ grid.T - np.sum(grid**2, axis=1) / 2)
    masses /= masses.sum(axis=1, keepdims=True)
    prior, ends = np.ones(len(means)), []
    for _ in range(steps):
        prior /= prior.sum()
        estimates = (prior * targets.T) @ masses / (prior @ masses)
        sums = masses @ np.vstack([np.sum(estimates**2, axis=0), estimates]).T
        risks = sums[:, 0] + np.sum(targets * (targets - 2 * sums[:, 1:]), axis=1)
        ends.append((prior @ risks, risks.max()))
        prior = prior * risks / risks.max() + 1e-30
    return max(end[0] for end in ends), min(end[1] for end in ends)


def assert_agrees(risk, least, most):
    assert most < 1.02 * least  # brute force has pinned the answer down
    assert risk.lower <= most
    assert least <= risk.upper
    assert risk.lower >= 0.85 * least


@pytest.mark.parametrize(("radius", "distance"), [(0.5, 0.2), (1.5, 0.4), (1.0, 0.9)])
def test_brute_force_in_one_dimension(radius, distance):
    risk = MODEL.minimax_risk([[[0.8]]], [[0.6]], task_distance=distance, novel_radius=radius)
    theta, offset = np.array(list(product(np.linspace(-1, 1, 15), repeat=2))).T
    theta, source = radius * theta, radius * theta + distance * offset
    means = np.column_stack([0.6 * theta, 0.8 * source]) / SDS
    assert_agrees(risk, *brute_force(means, theta[:, None], 400))


@pytest.mark.parametrize(("radius", "distance"), [(0.8, 0.2), (1.5, 0.3)])
def test_brute_force_in_two_dimensions_with_one_row_a_task(radius, distance):
    source, novel = np.array([[0.3, 0.9]]), np.array([[1.0, 0.2]])
    risk = MODEL.minimax_risk([source], novel, task_distance=distance, novel_radius=radius)
    # One row sees only the offset's component along it.
    cases = product(np.linspace(0, radius, 6), np.linspace(0, 2 * np.pi, 40), [-1, -0.5, 0, 0.5, 1])
    length, angle, offset = np.array(list(cases)).T
    theta = length[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    seen = theta @ source[0] + offset * distance * np.linalg.norm(source)
    means = np.column_stack([theta @ novel[0], seen]) / SDS
    assert_agrees(risk, *brute_force(means, theta, 300))


@pytest.mark.parametrize("radius", [np.inf, 2.0])
@pytest.mark.parametrize("d", [2, 5, 11])
def test_every_prior_stays_in_the_class(d, radius, monkeypatch):
    monkeypatch.setattr(lower, "JOINT_STEPS", 1)
    monkeypatch.setattr(lower, "TUNING_STEPS", 2)
    sources, novel = ragged([d, 2, d + 3], d, d)
    problem = RelatedTasks([novel, *sources], np.ones(4), 0.8, radius).problem
    shapes = best_linear_rule(problem, tolerance=0.05).shapes
    box = lower.candidate_boxes(problem, shapes)[-1]
    joint = np.arange(min(3, len(box.strengths)))
    moved = box.shapes[..., joint] @ lower.boundary(box, joint).T
    corners = box.shapes[..., len(joint) :] @ lower.signs(len(box.strengths) - len(joint))
    assert np.linalg.norm(box.shapes @ lower.signs(len(box.strengths)), axis=1).max() <= 1 + 1e-9
    assert np.linalg.norm(moved[..., None] + corners[:, :, None], axis=1).max() <= 1 + 1e-9


@pytest.mark.parametrize(("d", "radius"), [(1, 3.0), (2, 1.0), (2, 3.0), (3, 1.0)])
def test_the_margin_covers_the_quadrature_of_a_joint_prior(d, radius):
    sources, novel = ragged([d, 2], d + 1, d, d)
    problem = RelatedTasks([novel, *sources], np.ones(3), 0.8, radius).problem
    shapes = best_linear_rule(problem, tolerance=0.05).shapes
    prior = lower.hardest_prior(lower.candidate_boxes(problem, shapes)[-1])
    assert len(prior.joint) == d
    certified, finer = (
        Atoms(prior.means, prior.targets, rule).bayes_risk(prior.weights)
        for rule in (MEDIUM, Quadrature(0.2, 6.5, 0))
    )
    assert finer * (1 - 2 * MEDIUM.relative_error) <= certified <= finer


def test_the_reduction_keeps_the_bayes_risk_of_a_gaussian_prior():
    sources, novel = ragged([1, 4, 2], 2, 3)
    problem = RelatedTasks([novel, *sources], np.ones(4), 0.8).problem
    shapes = np.random.default_rng(3).normal(size=(4, 3, 2))
    offsets = np.vstack([np.zeros((2, 2)), *map(np.matmul, sources, 0.8 * shapes[1:])])
    rows = np.hstack([np.vstack([novel, *sources]), offsets])
    covariance = np.linalg.inv(rows.T @ rows + np.diag([0, 0, 0, 1, 1]))
    assert problem.reduce(shapes).gaussian_risk == pytest.approx(np.trace(covariance[:3, :3]))


def test_five_shots_of_a_polynomial_are_bracketed_closely():
    rng, model = np.random.default_rng(0), HierarchicalModel(0.1, 0.1, 0.1)
    designs = features(rng.uniform(-1, 1, (50, 20)), 7), features(rng.uniform(-1, 1, 5), 7)
    risk = model.minimax_risk(*designs, task_distance=1.2)
    assert risk.lower <= risk.upper <= 1.2 * risk.lower
    assert risk.upper < model.worst_case_risk(*designs, task_distance=1.2).lower


def test_precise_sources_do_not_open_the_bracket():
    model = HierarchicalModel(1, 1e-5, 0.4)
    risk = model.minimax_risk(*ragged([6, 1, 8, 3, 7], 5, 3), task_distance=1)
    assert risk.lower <= risk.upper <= 1.25 * risk.lower


def test_a_change_of_units_scales_both_ends():
    sources, novel = ragged([1, 3], 1, 2)
    plain = MODEL.minimax_risk(sources, novel, task_distance=0.5)
    tiny = MODEL.minimax_risk([1e40 * x for x in sources], 1e40 * novel, task_distance=0.5e-40)
    assert [1e80 * tiny.lower, 1e80 * tiny.upper] == pytest.approx([plain.lower, plain.upper], 1e-3)


def test_maps_worst_case_over_related_tasks_matches_a_search():
    sources, novel = ragged([1, 4, 2], 1, 2)

    def negative_risk(angles):
        offsets = 0.7 * np.column_stack([np.cos(angles), np.sin(angles)])
        return -MODEL.risk(sources, 50 + offsets, novel, [50, 50]).total

    starts = np.random.default_rng(4).uniform(0, 7, (3, 3))
    found = -min(minimize(negative_risk, start).fun for start in starts)
    assert MODEL.worst_case_risk(sources, novel, task_distance=0.7).lower == pytest.approx(found)


@pytest.mark.parametrize(
    ("designs", "options", "message"),
    [
        (([[[1, 1]]], [[2, 2]]), {}, "span only 1 of 2.*novel_radius"),
        (([], []), {}, "novel_design"),
        (([np.eye(2)], []), {"task_distance": -1}, "task_distance"),
        (([np.eye(2)], []), {"novel_radius": 0}, "novel_radius"),
        (([np.eye(2)], []), {"query_design": [[1, 2, 3]]}, "query_design must have the shape"),
        (([np.eye(2)], []), {"query_design": []}, "query_design needs a row"),
        (([np.eye(41)], []), {}, "at most 40 features"),
    ],
)
def test_bad_arguments_are_named(designs, options, message):
    with pytest.raises(ValueError, match=message):
        MODEL.minimax_risk(*designs, **{"task_distance": 1, **options})


@pytest.mark.parametrize("seed", range(5))
def test_an_unturned_box_grants_the_estimator_more_information(seed):
    sources, novel = ragged([1, 4, 2], 2, 3, seed)
    problem = RelatedTasks([novel, *sources], np.ones(4), 0.8, 2.0).problem
    shapes = np.random.default_rng(seed).normal(size=(4, 3, 3))
    moves = 2.0 * shapes[0] + 0.8 * shapes[1:]
    signal = np.vstack([2.0 * novel @ shapes[0], *map(np.matmul, sources, moves)])
    granted = np.diag(problem.reduce_unturned(shapes).strengths ** 2)
    assert np.linalg.eigvalsh(granted - signal.T @ signal).min() >= -1e-12
