"""A certified lower bound on the minimax risk of a unit-variance normal mean in [-t, t].

The Bayes risk of any prior on the interval is such a bound. So the search for a good prior
need not converge: stopping early costs tightness, never validity.
"""

import math
from functools import lru_cache

import numpy as np

ATOMS = 33
ITERATIONS = 600
SPACING, TAIL = 0.1, 9.0  # the trapezoid rule is exact to rounding for these smooth integrands
WIDEST_SEARCH = 12.0
ROUNDING = 1e-9


@lru_cache(maxsize=1024)
def best_bayes_risk(t: float) -> float:
    """Shift a prior's weight to where its Bayes rule does worst."""
    atoms = np.linspace(-1, 1, ATOMS)[:, None]
    observations = np.arange(-t - TAIL, t + TAIL, SPACING)
    masses = SPACING * np.exp(-((observations - t * atoms) ** 2) / 2) / math.sqrt(2 * math.pi)
    prior, best = np.ones(ATOMS), 0.0
    for _ in range(ITERATIONS):
        prior /= prior.sum()
        estimates = prior @ (atoms * masses) / (prior @ masses)
        risks = np.sum(masses * (estimates - atoms) ** 2, axis=1)
        best = max(best, float(prior @ risks))
        prior *= risks / risks.max()
    return t**2 * best * (1 - ROUNDING)


def minimax_lower_bound(t: float) -> float:
    van_trees = 1.0 if t == math.inf else (t / math.hypot(t, math.pi)) ** 2
    return van_trees if t > WIDEST_SEARCH else max(van_trees, best_bayes_risk(t))
