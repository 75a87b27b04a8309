"""Every bound for one setting, grouped by the problem that it is about."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from metabounds import bounds
from metabounds.arguments import Array
from metabounds.bounds.aligned import MapRisks, aligned_risks
from metabounds.bounds.assumptions import require
from metabounds.linear.risk import Bracket

BALL, MODEL, RELATED = "Worst case on the unit ball", "Mean over the model", "Related tasks"
PRINTED = "As printed: not valid bounds"


class Entry(NamedTuple):
    """The value is None outside the bound's assumptions, which `reason` then names."""

    key: str
    problem: str
    description: str
    value: float | None
    reason: str = ""


class Overview:
    """Exact values are for designs on common axes, with evenly spaced log singular values."""

    def __init__(self, setting: bounds.RegressionSetting) -> None:
        self.setting, self.model = setting, setting.model
        self.source_grams = self._grams(setting.n, setting.source_singular_values)
        self.novel_grams = self._grams(setting.k, setting.novel_singular_values)

    def entries(self, relatedness: float | None) -> list[Entry]:
        setting, endless = self.setting, np.full(self.setting.d, np.inf)
        risks, limits = partial(self._map, self.source_grams), partial(self._map, endless)
        rows: list[tuple[str, str, str, Callable[[], float]]] = [
            ("theorem5", BALL, "Theorem 5, lower bound", lambda: bounds.theorem5(setting)),
            ("minimax_lower", BALL, "Minimax risk, at least", lambda: self._ball().lower),
            ("minimax_upper", BALL, "Minimax risk, at most", lambda: self._ball().upper),
            ("map_worst_case", BALL, "MAP, exact", lambda: risks().worst_case),
            ("map_worst_case_large_n", BALL, "MAP, at endless n", lambda: limits().worst_case),
            ("theorem6", BALL, "Theorem 6, upper bound", lambda: bounds.theorem6(setting)),
            ("bayes_risk", MODEL, "MAP, exact", lambda: risks().bayes),
            ("bayes_risk_large_n", MODEL, "MAP, at endless n", lambda: limits().bayes),
        ]
        if relatedness is not None:
            related = partial(self._related, relatedness)
            rows += [
                ("related_lower", RELATED, "Minimax risk, at least", lambda: related().lower),
                ("related_upper", RELATED, "Minimax risk, at most", lambda: related().upper),
            ]
        for name, printed in (
            ("Theorem 5", bounds.theorem5_as_printed),
            ("Theorem 6", bounds.theorem6_as_printed),
            ("Section 5.3", bounds.large_n_limit_as_printed),
        ):
            rows.append((printed.__name__, PRINTED, name, partial(printed, setting)))
        return [evaluated(*row) for row in rows]

    def _grams(self, rows: int, singular_values: tuple[float, float]) -> Array:
        smallest, largest = singular_values
        shares = np.linspace(0, 1, self.setting.d)
        grams = rows * (largest ** (1 - shares) * smallest**shares) ** 2
        return np.where(np.arange(self.setting.d) < rows, grams, 0)

    def _map(self, source_grams: Array) -> MapRisks:
        require(self.setting.M > 0, "a source task")
        require(source_grams.min() > 0, "source designs of full rank, and so n >= d")
        return aligned_risks(self.model, self.setting.M, source_grams, self.novel_grams, 1)

    def _ball(self) -> Bracket:
        variance = trace_of_inverse(self.novel_grams / self.model.novel_noise_variance)
        return bounds.ball_minimax(novel_estimator_variance=variance)

    def _related(self, radius: float) -> Bracket:
        (s1, g1), (s2, g2) = self.setting.source_singular_values, self.setting.novel_singular_values
        require(bool(np.isclose(s1 * g2, s2 * g1, atol=0)), "designs of one shape")
        pooled = self.setting.M * self.source_grams / self.model.source_noise_variance
        novel = self.novel_grams / self.model.novel_noise_variance
        return bounds.related_task_minimax(
            pooled_estimator_variance=trace_of_inverse(pooled),
            novel_estimator_variance=trace_of_inverse(novel),
            radius=radius,
        )


def trace_of_inverse(eigenvalues: Array) -> float:
    return float(np.sum(1 / eigenvalues)) if eigenvalues.min() > 0 else np.inf


def evaluated(key: str, problem: str, description: str, compute: Callable[[], float]) -> Entry:
    try:
        return Entry(key, problem, description, float(compute()))
    except bounds.OutsideAssumptions as error:
        return Entry(key, problem, description, None, str(error))
