from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from maml.cases import ENGINES, problem, relative_error

from metabounds.maml.engine import InnerLoop, create_engine
from metabounds.maml.native import layout
from metabounds.maml.network import Network

PAPER = Network(hidden_layers=5, width=40)


def assert_matches_float64_autograd(name, network, inner, weights, support, query):
    engine, autograd = create_engine(name, network, inner), create_engine("torch", network, inner)
    expected = (
        *autograd.meta_gradient(weights.astype(float), support, query),
        autograd.predict(weights.astype(float), support, query.x),
    )
    for _ in range(2):  # nothing may linger in the buffers
        found = (
            *engine.meta_gradient(weights, support, query),
            engine.predict(weights, support, query.x),
        )
        assert max(map(relative_error, found, expected)) < 2e-5
    return engine


def methods_used(engine):
    return {method for method, _ in engine.kernels}


def test_the_definition_matches_finite_differences():
    network = Network(2, 4)
    weights, support, query = problem(network, 6, 5, runs=1)
    engine, start = create_engine("torch", network, InnerLoop(3, 0.02)), weights.astype(float)

    def loss(at):
        return np.mean((engine.predict(at, support, query.x) - query.y) ** 2)

    slopes = [(loss(start + h) - loss(start - h)) / 2e-6 for h in 1e-6 * np.eye(network.size)]
    value, gradient = engine.meta_gradient(start, support, query)
    assert value[0] == pytest.approx(loss(start), rel=1e-12)
    assert relative_error(gradient[0], slopes) < 1e-7


@given(
    hidden_layers=st.integers(1, 6),
    width=st.integers(1, 90),
    steps=st.integers(0, 6),
    points=st.tuples(st.integers(1, 130), st.integers(1, 130)),
    first_order=st.booleans(),
)
@example(hidden_layers=3, width=41, steps=3, points=(51, 1), first_order=False)
@example(hidden_layers=2, width=121, steps=2, points=(101, 49), first_order=False)
def test_the_kernel_matches_autograd_at_any_size(hidden_layers, width, steps, points, first_order):
    network, inner = Network(hidden_layers, width), InnerLoop(steps, 2e-3, first_order)
    assert_matches_float64_autograd("native", network, inner, *problem(network, *points))


@settings(max_examples=20)
@given(
    hidden_layers=st.integers(1, 6),
    width=st.integers(1, 40),
    steps=st.integers(1, 3),
    points=st.tuples(st.integers(130, 300), st.integers(1, 130)),
    first_order=st.booleans(),
)
@example(hidden_layers=5, width=40, steps=5, points=(200, 200), first_order=False)
def test_rows_for_kinks_match_autograd(hidden_layers, width, steps, points, first_order):
    network, inner = Network(hidden_layers, width), InnerLoop(steps, 2e-3, first_order)
    engine = assert_matches_float64_autograd("native", network, inner, *problem(network, *points))
    assert methods_used(engine) == {"by_kinks"}


@pytest.mark.parametrize("scheme", ["he", "small"])
def test_kinks_may_coincide_and_points_may_repeat(scheme):
    _, support, query = problem(PAPER, 150, 150, runs=1)
    weights = PAPER.draw_weights(scheme, np.random.default_rng(0))[None]  # all kinks are at 0
    support = support._replace(x=np.floor(support.x) + np.float32(0.5))
    assert_matches_float64_autograd("native", PAPER, InnerLoop(2, 1e-3), weights, support, query)


def test_a_gradient_that_is_zero_is_exactly_zero():
    """Adam would take whole steps along rounding errors."""
    inner, (weights, *points) = InnerLoop(2, 5e-3), problem(PAPER, 150, 150)
    found = create_engine("native", PAPER, inner).meta_gradient(weights, *points)[1]
    expected = create_engine("torch", PAPER, inner).meta_gradient(weights.astype(float), *points)[1]
    np.testing.assert_array_equal(found == 0, expected == 0)


def test_a_network_with_too_many_kinks_is_differentiated_by_points(monkeypatch):
    monkeypatch.setattr(layout, "KINKS_PER_LAYER", 8)
    data = problem(PAPER, 150, 20)
    engine = assert_matches_float64_autograd("native", PAPER, InnerLoop(2, 5e-3), *data)
    assert methods_used(engine) == {"by_points"}


@pytest.mark.parametrize("points", [20, 150])
def test_a_diverged_run_shows_and_leaves_the_next_alone(points):
    weights, support, query = problem(PAPER, points, points)
    engine = create_engine("native", PAPER, InnerLoop(2, 5e-3))
    _, clean = engine.meta_gradient(weights, support, query)
    weights[0, 100:200] = np.nan
    losses, gradients = engine.meta_gradient(weights, support, query)
    assert np.isnan(losses[0])
    np.testing.assert_array_equal(gradients[1], clean[1])


def test_a_copy_of_an_engine_has_buffers_of_its_own():
    data, engine = problem(PAPER, 20, 13), create_engine("native", PAPER, InnerLoop(2, 5e-3))
    _, expected = engine.meta_gradient(*data)
    twin = deepcopy(engine)
    for kernel in engine.kernels.values():
        kernel.work.query.scale.fill(np.nan)
    np.testing.assert_array_equal(twin.meta_gradient(*data)[1], expected)


def test_arrays_that_do_not_fit_together_are_refused():
    weights, support, query = problem(PAPER, 20, 13)
    engine = create_engine("native", PAPER, InnerLoop(2, 5e-3))
    for wrong in [
        (weights[:, 1:], support, query),
        (weights[:1], support, query),
        (weights, support._replace(y=query.y), query),
        (weights, support, problem(PAPER, 20, 13, tasks=4)[2]),
    ]:
        with pytest.raises(ValueError, match="need the shape"):
            engine.meta_gradient(*wrong)


@pytest.mark.parametrize("first_order", [False, True])
@pytest.mark.parametrize("name", ENGINES)
def test_the_engines_agree_on_the_papers_network(name, first_order):
    inner = InnerLoop(5, 5e-3, first_order)
    assert_matches_float64_autograd(name, PAPER, inner, *problem(PAPER, 20, 13))


@pytest.mark.parametrize("name", ENGINES)
def test_pretraining_needs_no_support_points(name):
    assert_matches_float64_autograd(name, PAPER, InnerLoop(0, 1e-3), *problem(PAPER, 0, 13))


def test_the_second_order_term_is_large_enough_for_these_tests_to_see():
    inner, data = InnerLoop(5, 5e-3), problem(PAPER, 20, 13)
    full, first = (
        create_engine("native", PAPER, loop).meta_gradient(*data)[1]
        for loop in (inner, replace(inner, first_order=True))
    )
    assert relative_error(first, full) > 0.05


def test_a_missing_gpu_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match="finds no GPU"):
        create_engine("torch", PAPER, InnerLoop(5, 1e-3), "cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_replayed_cuda_graph_sees_new_data():
    gpu, cpu = (create_engine("torch", PAPER, InnerLoop(5, 5e-3), on) for on in ("cuda", "cpu"))
    for seed in range(3):
        data = problem(PAPER, 20, 13, seed=seed)
        assert relative_error(gpu.meta_gradient(*data)[1], cpu.meta_gradient(*data)[1]) < 1e-4
