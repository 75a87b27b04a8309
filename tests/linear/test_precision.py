import numpy as np
import pytest
from linear import oracle

from metabounds import HierarchicalModel

MODEL = HierarchicalModel(0.1, 0.2, 0.5)
RNG = np.random.default_rng(0)
DESIGNS = [RNG.normal(size=(rows, 3)) for rows in (4, 2, 4)]
RESPONSES = [RNG.normal(size=len(design)) for design in DESIGNS]
PARAMETERS = RNG.normal(size=(3, 3))


def scaled(factor, tasks, columns):
    designs = [design.copy() for design in DESIGNS]
    for design in designs[tasks]:
        design[:, columns] *= factor
    return designs


@pytest.mark.parametrize("tasks", [slice(3), slice(2), slice(2, 3)], ids=["all", "source", "novel"])
@pytest.mark.parametrize("columns", [2, slice(3)], ids=["column", "design"])
@pytest.mark.parametrize("exponent", [-200, -30, -8, 8, 16, 200])
def test_a_risk_is_right_or_refused(tasks, columns, exponent, monkeypatch):
    *sources, novel = scaled(10.0**exponent, tasks, columns)
    try:
        bayes = MODEL.bayes_risk(sources, novel)
        risk = MODEL.risk(sources, PARAMETERS[:2], novel, PARAMETERS[2]).total
        mean = MODEL.posterior(sources, RESPONSES[:2], novel, RESPONSES[2]).mean
    except ValueError as error:
        refusal = str(error)
    else:
        monkeypatch.setattr(oracle.mp, "dps", 60 + 4 * abs(exponent))
        data = sources, RESPONSES[:2], PARAMETERS[:2], novel, RESPONSES[2], PARAMETERS[2]
        exact = oracle.solve(MODEL, *data)
        assert bayes == pytest.approx(exact["bayes_risk"], rel=1e-5, abs=0)
        assert risk == pytest.approx(exact["bias_squared"] + exact["variance"], rel=1e-5, abs=0)
        assert np.abs(mean - exact["mean"]).max() <= 1e-5 * np.abs(exact["mean"]).max()
        return
    assert abs(exponent) > 8
    assert "Rescale" in refusal or "same units" in refusal


@pytest.mark.parametrize(
    "call",
    [
        lambda *designs: MODEL.worst_case_risk(*designs, radius=1e200),
        lambda *designs: MODEL.worst_case_risk(*designs, task_distance=1e200),
        lambda *designs: MODEL.minimax_risk(*designs, task_distance=1e200),
        lambda *designs: MODEL.minimax_risk(*designs, task_distance=1, novel_radius=1e200),
        lambda sources, novel: MODEL.risk(sources, 1e200 * PARAMETERS[:2], novel, PARAMETERS[2]),
        lambda _, novel: MODEL.mle_risk(1e-200 * novel, PARAMETERS[2]),
        lambda _, novel: MODEL.mle(1e-200 * novel, 1e200 * RESPONSES[2]),
    ],
)
def test_an_overflow_is_a_clear_error(call):
    with pytest.raises(ValueError, match="double precision"):
        call(DESIGNS[:2], DESIGNS[2])


def test_almost_no_noise_on_few_shots_is_not_refused():
    model, data = HierarchicalModel(0.1, 1e-24, 1e-24), (DESIGNS[:2], DESIGNS[2][:2])
    exact = oracle.solve(
        model, data[0], RESPONSES[:2], PARAMETERS[:2], data[1], RESPONSES[2][:2], PARAMETERS[2]
    )
    assert model.bayes_risk(*data) == pytest.approx(exact["bayes_risk"], rel=1e-6)
