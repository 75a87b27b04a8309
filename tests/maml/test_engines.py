import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from maml.cases import ENGINES, problem, relative_error

from metabounds.maml.engine import InnerLoop, create_engine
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


def test_the_kernel_is_right_on_a_generic_processor_and_compiles_once(tmp_path):
    code = f"""
import sys, numpy as np
from metabounds.maml.engine import *
weights, *arrays = np.load(sys.argv[1]).values()
engine = create_engine("native", {PAPER}, InnerLoop(2, 5e-3))
np.save(sys.argv[2], engine.meta_gradient(weights, Points(*arrays[:2]), Points(*arrays[2:]))[1])
assert "torch" not in sys.modules
"""
    weights, support, query = problem(PAPER, 23, 7)
    np.savez(tmp_path / "case.npz", weights, *support, *query)
    changes = {"NUMBA_CPU_NAME": "generic", "NUMBA_DEBUG_CACHE": "1"}
    environment = os.environ | changes | dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path))
    jobs = [
        subprocess.Popen(
            [sys.executable, "-c", code, tmp_path / "case.npz", tmp_path / f"{job}.npy"],
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
        )
        for job in range(2)
    ]
    printed = "".join(job.communicate()[0] for job in jobs)
    assert printed.count("data saved") == 3  # the gradient, the prediction and the reordering
    engine = create_engine("torch", PAPER, InnerLoop(2, 5e-3))
    expected = engine.meta_gradient(weights.astype(float), support, query)[1]
    for job in range(2):
        assert relative_error(np.load(tmp_path / f"{job}.npy"), expected) < 2e-5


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
