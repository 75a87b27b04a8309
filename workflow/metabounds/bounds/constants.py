"""The constants of Theorem 6, under their names in Appendix C.2."""

from dataclasses import dataclass

from metabounds.arguments import positive
from metabounds.bounds.assumptions import require
from metabounds.bounds.setting import RegressionSetting


@dataclass(frozen=True)
class Constants:
    """C and D are as printed. C_corrected and D_corrected are derived in docs/theory.md.

    Unless given, the last two condition numbers are the largest that the singular values allow.
    """

    alpha1: float
    alpha2: float
    L: float
    A: float
    L1: float
    A1: float
    L2: float
    A2: float
    C: float
    D: float
    C_corrected: float
    D_corrected: float
    kappa: float
    kappa_novel: float
    kappa_source_covariance: float
    kappa_tau: float


def theorem6_constants(setting: RegressionSetting, kappa_tau: float | None = None) -> Constants:
    """`kappa_tau` is the condition number of tau's posterior covariance, if it is known."""
    d, M, n, k, model = setting.d, setting.M, setting.n, setting.k, setting.model
    (s1, g1), (s2, g2) = setting.source_singular_values, setting.novel_singular_values
    require(M >= 1, "a source task")
    require(n >= d, f"n >= d, but n = {n} and d = {d}")
    require(k >= d, f"k >= d, but k = {k} and d = {d}")
    require(s1 > 0 and s2 > 0, "designs of full rank")
    require(model.task_variance > 0, "a task variance above zero")

    alpha1 = model.source_noise_variance / model.task_variance
    alpha2 = model.novel_noise_variance / model.task_variance
    kappa = g1 / s1
    # X X' is singular when n > d.
    kappa_covariance = (alpha1 + n * g1**2) / (alpha1 + (n * s1**2 if n == d else 0))
    if kappa_tau is None:
        kappa_tau = kappa**2 * (alpha1 + n * s1**2) / (alpha1 + n * g1**2)
    kappa_tau = positive("kappa_tau", kappa_tau)
    L, A = alpha2 / ((M + kappa**2) * s2**2), s2**2 * alpha1 / (s1**2 * alpha2)
    L1, A1 = alpha1 / (s1 * g2) ** 2, g2**2
    L2 = kappa_covariance * kappa_tau * alpha2 / (2 * g2**2)
    A2 = alpha1 * g2**2 / ((kappa_tau * s1) ** 2 * alpha2)
    spread = g2**2 * (1 + n * s1**2 / alpha1) * (2 * M * n + alpha1 / g1**2)
    return Constants(
        *(alpha1, alpha2, L, A, L1, A1, L2, A2),
        C=k + M * n / (n / L + A),
        D=k + M * n / ((n / L1 + A1) * (M * n / L2 + A2)),
        C_corrected=k + M * n / (n * (M + 1) * s2**2 / alpha2 + A),
        D_corrected=k + M * n * alpha2 / spread,
        kappa=kappa,
        kappa_novel=g2 / s2,
        kappa_source_covariance=kappa_covariance,
        kappa_tau=kappa_tau,
    )
