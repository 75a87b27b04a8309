"""False variants of each bound, planted by editing its source. The audit must catch them all."""

import inspect
from functools import cache
from itertools import chain, zip_longest

import numpy as np
import pytest

from metabounds import bounds
from metabounds.bounds import constants, fano, minimax
from metabounds.bounds.audit import brackets, information, regression
from metabounds.bounds.audit.checks import identity
from metabounds.bounds.audit.verdicts import AS_PRINTED, CORRECTED
from metabounds.linear import normal_mean

CASES = 500  # as in config.yaml
NATS = "* math.log(2)"
ONE_BIT = [(fano.fano, "+ 1)", "+ 0)"), (fano.fano, "+ 1)", "+ 0.3)")]
KL_IN_NATS = (fano.times, "points * max_kl_bits", f"points * max_kl_bits {NATS}")
ONE_SHOT = ('count("k", k)', "min(k, 1)")

# bound: (part of the audit, statement, form, edits). An edit is (old, new), or names its function.
PLANTED = {
    "theorem1": (information, "Theorem 1", AS_PRINTED, [
        ("source + novel", "novel"),
        ("source + novel", "source"),
        ("source + novel", f"(source + novel) {NATS}"),
        ("source + novel", "source + 0.98 * novel"),
        (fano.fano, "+ 1)", "+ 0.9)"),
    ]),
    "corollary2": (information, "Corollary 2", AS_PRINTED, [
        ('count("M", M) * count("n", n) / (members - 1) + ', ""),
        (' + count("k", k)', ""),
        (' * count("n", n)', ""),
        ('count("M", M) * ', ""),
        ("/ (members - 1)", "/ (members - 1) ** 3"),
        ONE_SHOT, KL_IN_NATS, *ONE_BIT,
    ]),
    "corollary3": (information, "Corollary 3", AS_PRINTED, [
        ("source_bits + ", ""),
        ('count("k", k)', "0"),
        ("source_bits + ", "source_bits / 10 + "),
        ONE_SHOT, KL_IN_NATS, *ONE_BIT,
    ]),
    "theorem4": (information, "Theorem 4", AS_PRINTED, [
        ('count("k", k)', "0"),
        ('count("k", k)', "0.8 * k"),
        ONE_SHOT, KL_IN_NATS, *ONE_BIT,
    ]),
    "lemma7": (information, "Lemma 7", AS_PRINTED, [
        ("entropy - 1", "entropy"),
        ("entropy - 1", "entropy - 0.9"),
        ("0) / most", f"0) / (most {NATS})"),
    ]),
    "lemma9_bits": (information, "Lemma 9", AS_PRINTED, [
        ONE_SHOT, KL_IN_NATS, ('count("k", k)', "0.75 * k"),
    ]),
    "lemma11_bits": (information, "Lemma 11", AS_PRINTED, [
        (' * count("n", n)', ""),
        ('count("M", M) * ', ""),
        ("/ (members - 1)", "/ (members - 1) ** 2"),
        ("/ (members - 1)", "* 0.49 / (members - 1)"),
    ]),
    "lemma12_bits": (information, "Lemma 12", CORRECTED, [
        ('count("points", points)', "1"),
        ("/ (members - 1)", "* 0.49 / (members - 1)"),
    ]),
    "theorem5": (regression, "Theorem 5", CORRECTED, [
        ("max(precision(setting), spare)", "precision(setting)"),
        ("/ 16", "* 4"),
    ]),
    "theorem5_on_designs": (regression, "Theorem 5", f"{CORRECTED}, on a real packing", [
        ("source_bits + novel_kl.mean()\n", "source_bits\n    novel_kl = 0 * novel_kl\n"),
        ("delta=delta,", "delta=5 * delta,"),
    ]),
    "lemma16": (regression, "Lemma 16", AS_PRINTED, [
        ("model.novel_noise_variance)", "model.novel_noise_variance)[:1]"),
        ("model.novel_noise_variance)", "model.source_noise_variance)"),
    ]),
    "lemma17": (regression, "Lemma 17", AS_PRINTED, [
        ("/ c.C", "/ c.C * 0.99"),
        (constants.exact_constants, "(n / L + A)", "(n / L)"),
        (constants.exact_constants, "(M + kappa**2)", "M"),
    ]),
    "lemma18a": (regression, "Lemma 18", "first part", [
        ("gain = 2 *", "gain = 2.1 *"),
        (" + c.alpha1", ""),
    ]),
    "lemma18b": (regression, "Lemma 18", CORRECTED, [
        (" if setting.n == setting.d else 1.0", ""),
        ("else 1.0", "else 0.99"),
    ]),
    "lemma19": (regression, "Lemma 19", CORRECTED, [
        ("setting.d * ", ""),
        ("c.D_corrected", "setting.k"),
        ("c.D_corrected", "c.D"),
        ("c.kappa_novel**2 * ", ""),
        ("* share", "* share * 0.99"),
    ]),
    "lemma20": (regression, "Lemma 20", CORRECTED, [
        ("(1 + c.kappa)", "c.kappa"),
        ("(1 + c.kappa)", "2"),
        ("* weight", "* weight * 0.95"),
    ]),
    "theorem6": (regression, "Theorem 6", CORRECTED, [
        (" + lemma20(setting, radius)", ""),
        ("lemma19(setting) + ", ""),
        ("return lemma19", "return 0.99 * lemma19"),
    ]),
    "large_n_limit": (regression, "Section 5.3", CORRECTED, [
        ('non_negative("radius", radius)', "0"),
        ('count("M", M, 1)', "M + 1"),
    ]),
    "ball_minimax": (brackets, "Theorem 5", brackets.BALL, [
        (minimax.bounded_mean, "min(variance *", "min(1.03 * variance *"),
        (minimax.bounded_mean, "upper = ", "upper = 0.99 * "),
        (normal_mean.unit_interval_risk, "math.pi", "0.5"),
    ]),
    "related_task_minimax": (brackets, "Section 5.3", brackets.RELATED, [
        ("share * pooled + ", ""),
        ("share**2 * end", "share * end"),
        ("bounded_mean(pooled + novel", "bounded_mean(novel"),
    ]),
}  # fmt: skip
NO_BOUNDS = {
    "ball_packing",
    "check_bound",
    "least_squares_variance",
    "related_task_estimate",
    "theorem6_constants",
}


@cache
def trial(part):
    return part.trial(CASES, np.random.default_rng(0))


def plant(monkeypatch, function, old, new):
    source, scope = inspect.getsource(function), {}
    head, _, body = source.rpartition('"""\n')
    assert old in body
    exec(f"{head}{_}{body.replace(old, new)}", function.__globals__, scope)
    monkeypatch.setattr(function, "__code__", scope[function.__name__].__code__)


def caught(part, statement, form):
    def named(claims):
        return [c for c in claims if c.statement == statement and c.form in forms]

    forms = form, f"{form} below", f"{form} above"
    if identities := named(getattr(part, "IDENTITIES", [])):
        cases = regression.tried(identities[0].sides, trial(part).problems()[:20])
        return identity(cases, regression.LIMIT_TOLERANCE).violations > 0
    claims = named(part.CLAIMS)
    assert claims
    in_turn = chain.from_iterable(zip_longest(*map(trial(part).search, claims)))
    return any(case.violated for *_, case in filter(None, in_turn))


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        pytest.param(name, edit, id=f"{name}: {edit[-2]!r} to {edit[-1]!r}")
        for name, (*_, edits) in PLANTED.items()
        for edit in edits
    ],
)
def test_a_planted_variant_is_caught(monkeypatch, name, edit):
    plant(monkeypatch, *(edit if len(edit) == 3 else (getattr(bounds, name), *edit)))
    assert caught(*PLANTED[name][:3])


def test_every_plain_named_bound_has_planted_variants():
    plain = {name for name in bounds.__all__ if name.islower() and not name.endswith("as_printed")}
    assert plain - NO_BOUNDS == set(PLANTED)
