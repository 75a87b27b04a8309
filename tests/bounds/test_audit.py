import numpy as np
import pytest

from metabounds import bounds
from metabounds.bounds.audit import information, matrices, regression
from metabounds.bounds.audit.checks import Case, inequality, rate
from metabounds.bounds.audit.verdicts import rows


def audit(*parts):
    checks = [check for part in parts for check in part.checks(20, np.random.default_rng(0))]
    return {row["statement"]: row["verdict"] for row in rows(checks)}


def test_the_audit_finds_the_known_faults_and_no_others():
    verdicts = audit(information, matrices, regression)
    faulty = {name: verdict for name, verdict in verdicts.items() if verdict.startswith("violated")}
    rates = dict.fromkeys(["Theorem 5", "Theorem 6", "Section 5.3"])
    assert len(verdicts) == 21
    assert faulty == {
        **dict.fromkeys(rates, "violated, except as a rate in the sizes with k >= d"),
        **dict.fromkeys(["Lemma 12", "Lemma 19"], "violated as printed"),
        "Lemma 18": "violated in part",
    }


@pytest.mark.parametrize(
    ("part", "name", "factor", "statement"),
    [
        (regression, "lemma17", 0.9, "Lemma 17"),
        (regression, "theorem6", 0.9, "Theorem 6"),
        (information, "lemma11_bits", 0.2, "Lemma 11"),
        (information, "theorem4", 1.5, "Theorem 4"),
    ],
)
def test_a_planted_false_bound_is_caught(monkeypatch, part, name, factor, statement):
    true_bound = getattr(bounds, name)
    monkeypatch.setattr(bounds, name, lambda *args, **named: factor * true_bound(*args, **named))
    with pytest.raises(ValueError, match=f"{statement}, .* is violated"):
        audit(part)


def test_a_rate_allows_any_constant_but_no_growth():
    sizes = 4.0 ** np.arange(6)
    assert rate({"k": [Case("", 1000 / (k + 5), 1 / k) for k in sizes]}).violations == 0
    assert rate({"k": [Case("", 1e-3 / np.sqrt(k), 1 / k) for k in sizes]}).violations == 1


def test_nan_and_an_empty_check_do_not_pass():
    assert inequality([Case("", np.nan, 1)]).violations == 1
    with pytest.raises(ValueError, match="without cases"):
        inequality([])
