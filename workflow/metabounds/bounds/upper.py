"""Theorem 6 and its lemmas: upper bounds on the MAP estimator's risk over a ball.

Where the paper prints O(...), the form `as_printed` takes the constant to be 1.
"""

from collections.abc import Iterable

from numpy.typing import ArrayLike

from metabounds.arguments import non_negative
from metabounds.bounds.constants import theorem6_constants
from metabounds.bounds.setting import RegressionSetting
from metabounds.linear.model import HierarchicalModel, fit_designs
from metabounds.linear.risk import map_variance


def lemma16(
    model: HierarchicalModel, source_designs: Iterable[ArrayLike], novel_design: ArrayLike
) -> tuple[float, float]:
    """The exact variance, split into the novel task's part and the source tasks'."""
    source, novel = fit_designs(model, source_designs, novel_design)
    return map_variance(source, novel, model.novel_noise_variance)


def unit_variance(setting: RegressionSetting) -> float:
    """The variance that one novel point leaves in its weakest direction."""
    return setting.model.novel_noise_variance / setting.novel_singular_values[0] ** 2


def lemma17(setting: RegressionSetting) -> float:
    """Bounds the largest eigenvalue of the novel task's posterior covariance."""
    c = theorem6_constants(setting)
    return unit_variance(setting) / c.C


def lemma18a(setting: RegressionSetting) -> float:
    """D1, which bounds the squared norm of (task_variance I + S)^-1 S, for tau's covariance S."""
    c, (s1, g1) = theorem6_constants(setting), setting.source_singular_values
    gain = 2 * setting.M * setting.n * s1**2 / (setting.n * g1**2 + c.alpha1)
    return 1 / (gain / c.kappa_tau + 1 / c.kappa_tau**2)


def lemma18b(setting: RegressionSetting) -> float:
    """Bounds the norm of source_noise_variance C^-1, for a source task's covariance C."""
    printed = lemma18b_as_printed(setting)
    return printed if setting.n == setting.d else 1.0


def lemma18b_as_printed(setting: RegressionSetting) -> float:
    """D2. For n > d it holds only on the range of the design."""
    c = theorem6_constants(setting)
    return 1 / (1 + setting.n * setting.source_singular_values[0] ** 2 / c.alpha1)


def lemma19(setting: RegressionSetting) -> float:
    """Bounds the variance."""
    c = theorem6_constants(setting)
    share = min(c.kappa_novel**2 * c.D_corrected / c.C_corrected, 1)
    return setting.d * unit_variance(setting) * share / c.C_corrected


def lemma19_as_printed(setting: RegressionSetting) -> float:
    """It can fall below the variance, and it changes with the units of the features."""
    c = theorem6_constants(setting)
    return setting.d * unit_variance(setting) * c.kappa_novel**2 * c.D / c.C**2


def lemma20(setting: RegressionSetting, radius: float = 1.0) -> float:
    """Bounds the squared bias, when every task's parameters have norm <= `radius`."""
    c = theorem6_constants(setting)
    weight = unit_variance(setting) / (setting.model.task_variance * c.C_corrected)
    return (non_negative("radius", radius) * (1 + c.kappa) * weight) ** 2


def lemma20_as_printed(setting: RegressionSetting) -> float:
    """A rate in the sizes, not a bound."""
    return setting.d / theorem6_constants(setting).C ** 2


def theorem6(setting: RegressionSetting, radius: float = 1.0) -> float:
    """Bounds the risk, when every task's parameters have norm <= `radius`."""
    return lemma19(setting) + lemma20(setting, radius)


def theorem6_as_printed(setting: RegressionSetting, kappa_tau: float | None = None) -> float:
    """A rate in the sizes, not a bound: it does not cover the bias."""
    c = theorem6_constants(setting, kappa_tau)
    return setting.d * setting.model.novel_noise_variance * c.D / c.C**2
