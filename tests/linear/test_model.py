import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from linear import oracle

from metabounds import HierarchicalModel
from metabounds.linear.compression import CompressedTasks
from metabounds.linear.polynomials import features
from metabounds.linear.posterior import NovelFit, SourceFit

MODEL = HierarchicalModel(task_variance=0.1, source_noise_variance=0.2, novel_noise_variance=0.5)


def problem(sizes, k, d=7, seed=0):
    rng = np.random.default_rng(seed)
    designs = [features(rng.uniform(-1, 1, n), d) for n in [*sizes, k]]
    parameters = rng.normal(1, 0.3, (len(designs), d))
    responses = [rng.normal(x @ theta, 0.1) for x, theta in zip(designs, parameters, strict=True)]
    return designs[:-1], responses[:-1], parameters[:-1], designs[-1], responses[-1], parameters[-1]


def assert_matches_oracle(model, data):
    designs, responses, parameters, design, response, parameter = data
    tau = model.tau_posterior(designs, responses)
    posterior = model.posterior(designs, responses, design, response)
    risk = model.risk(designs, parameters, design, parameter)
    ours = {
        **{f"tau_{name}": value for name, value in vars(tau).items()},
        **vars(posterior),
        **vars(risk),
        "bayes_risk": model.bayes_risk(designs, design),
    }
    for name, expected in oracle.solve(model, *data).items():
        assert np.linalg.norm(ours[name] - expected) <= 1e-9 * np.linalg.norm(expected), name
    assert risk.total == risk.bias_squared + risk.variance


@pytest.mark.parametrize(
    ("variances", "sizes", "k"),
    [
        pytest.param((0.1, 0.1, 1.0), [20, 20, 20], 5, id="five shots"),
        pytest.param((0.1, 0.1, 1e-12), [12, 12], 4, id="almost noiseless, k < d"),
        pytest.param((0.1, 0.1, 1e-12), [12, 12], 25, id="almost noiseless, k > d"),
        pytest.param((0.1, 0.1, 1e8), [12, 12], 9, id="very noisy"),
        pytest.param((0.1, 1e-10, 0.1), [4, 5, 3, 4], 5, id="almost noiseless sources, n < d"),
        pytest.param((0.3, 0.1, 0.1), [1, 15, 3, 7, 15], 8, id="ragged"),
        pytest.param((0.0, 0.1, 0.1), [10, 10], 3, id="zero task variance"),
        pytest.param((0.1, 0.1, 0.1), [10, 10], 0, id="no shots"),
    ],
)
def test_matches_the_printed_equations(variances, sizes, k):
    assert_matches_oracle(HierarchicalModel(*variances), problem(sizes, k))


@given(
    st.tuples(*[st.floats(-6, 3)] * 3),
    st.lists(st.integers(1, 6), max_size=3),
    st.integers(0, 6),
    st.integers(1, 3),
    st.integers(0, 1000),
)
def test_matches_the_printed_equations_on_random_problems(exponents, sizes, k, d, seed):
    model = HierarchicalModel(*(10.0**exponent for exponent in exponents))
    assert_matches_oracle(model, problem([6, *sizes], k, d, seed))


def test_identical_tasks_have_no_bias():
    designs, _, _, design, _, parameter = problem([9, 9], 3)
    assert MODEL.risk(designs, [parameter] * 2, design, parameter).bias_squared == 0


def test_a_task_without_rows_changes_nothing():
    designs, _, _, design, _, _ = problem([9, 9], 3)
    expected = MODEL.bayes_risk(designs, design)
    assert MODEL.bayes_risk([*designs, np.empty((0, 7))], design) == pytest.approx(expected)
    assert MODEL.bayes_risk(designs, []) == MODEL.bayes_risk(designs, np.empty((0, 7)))


def test_bayes_risk_is_the_risk_averaged_over_the_prior():
    designs, _, _, design, _, _ = problem([5, 8], 2, d=3)
    draws = np.random.default_rng(1).normal(4, np.sqrt(MODEL.task_variance), (2000, 3, 3))
    risks = [MODEL.risk(designs, thetas[:2], design, thetas[2]).total for thetas in draws]
    error = np.std(risks) / np.sqrt(len(risks))
    assert np.mean(risks) == pytest.approx(MODEL.bayes_risk(designs, design), abs=4 * error)


@pytest.mark.parametrize("k", [0, 2, 8])
def test_mle_risk_matches_simulation(k):
    *_, design, _, parameter = problem([], k, d=3)
    responses = np.random.default_rng(2).normal(design @ parameter, np.sqrt(0.5), (3000, k))
    errors = [np.sum((MODEL.mle(design, y) - parameter) ** 2) for y in responses]
    error = np.std(errors) / np.sqrt(len(errors)) + 1e-12
    assert MODEL.mle_risk(design, parameter).total == pytest.approx(np.mean(errors), abs=4 * error)


@pytest.mark.parametrize("rank", [1, 3])
def test_a_full_or_singular_task_covariance_matches_a_dense_solve(rank):
    designs, responses, _, design, response, _ = problem([2, 6, 4], 2, d=3)
    factor = np.random.default_rng(3).normal(size=(3, 3)) * (np.arange(3) < rank)
    tasks = CompressedTasks(designs)
    source = SourceFit(tasks.roots, factor, 0.2)
    prior_mean = source.tau_mean(tasks.project([y[:, None] for y in responses]))
    mean = NovelFit(design, source.prior_factor).mean(prior_mean, response[:, None], 0.2)

    spread = factor @ factor.T
    Xs, ys = [*designs, design], [*responses, response]
    weights = [x.T @ np.linalg.inv(x @ spread @ x.T + 0.2 * np.eye(len(x))) for x in Xs]
    tau = np.linalg.solve(sum(map(np.matmul, weights, Xs)), sum(map(np.matmul, weights, ys)))
    expected = tau + spread @ weights[-1] @ (response - design @ tau)
    np.testing.assert_allclose(mean[:, 0], expected, rtol=1e-9)


def test_memory_is_linear_in_the_rows():
    designs, responses, _, design, response, _ = problem([50_000], 50_000)
    tracemalloc.start()
    MODEL.posterior(designs, responses, design, response)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * design.nbytes


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MODEL.bayes_risk([[[1, 1], [2, 2]]], []), "span only 1 of 2"),
        (lambda: MODEL.bayes_risk([], []), "without a source task"),
        (lambda: MODEL.bayes_risk([np.eye(2), np.eye(3)], []), r"source_designs\[1\].*shape"),
        (lambda: MODEL.bayes_risk([np.eye(2)], [[np.nan, 1]]), "novel_design holds NaN"),
        (lambda: MODEL.tau_posterior([np.eye(2)], []), "1 source_designs but 0"),
        (lambda: MODEL.tau_posterior([np.eye(2)], [[1, 2, 3]]), r"source_responses\[0\]"),
        (lambda: HierarchicalModel(-1, 1, 1), "task_variance"),
        (lambda: HierarchicalModel(1, 1, 0), "novel_noise_variance"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_import_is_light():
    code = "from metabounds import HierarchicalModel; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "metabounds.linear.model" in loaded
    assert not {"torch", "seaborn", "matplotlib", "numba", "pandas"} & set(loaded)


def test_a_prefix_of_a_fit_is_the_fit_of_the_prefix():
    roots = CompressedTasks(problem([5, 2, 6, 4], 0, d=3)[0]).roots
    whole, direct = (SourceFit(part, 0.3 * np.eye(3), 0.2) for part in (roots, roots[:2]))
    before = whole.noise_factor.copy()
    for name in "gains", "prior_factor", "noise_factor":
        np.testing.assert_allclose(getattr(next(whole.prefixes([2])), name), getattr(direct, name))
    np.testing.assert_array_equal(whole.noise_factor, before)
