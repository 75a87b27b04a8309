"""Theorem 5: a lower bound on the minimax risk of regression on the unit ball."""

import math

from metabounds.bounds.assumptions import require
from metabounds.bounds.setting import RegressionSetting


def precision(setting: RegressionSetting) -> float:
    """gamma^2 N / sigma^2, with the sharper of the two kinds of task where they differ."""
    require(setting.d >= 2, "d >= 2")
    sharpest = max(
        setting.source_singular_values[1] ** 2 / setting.model.source_noise_variance,
        setting.novel_singular_values[1] ** 2 / setting.model.novel_noise_variance,
    )
    return sharpest * (math.ldexp(setting.M * setting.n, -setting.d) + setting.k)


def theorem5(setting: RegressionSetting) -> float:
    """The bound in bits, with delta capped so that the packing stays in the ball."""
    d, spare = setting.d, (setting.d - 1) * math.log(2) / 4
    delta_squared = spare / max(precision(setting), spare) / 16
    return (d - 1) / (2 * d) * delta_squared


def theorem5_as_printed(setting: RegressionSetting) -> float:
    """The value at the end of the printed proof. At large noise it passes the true risk."""
    require(precision(setting) > 0, "some data")
    return (1 / 2 - 1 / setting.d) / 64 * setting.d / precision(setting)
