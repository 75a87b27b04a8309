import numpy as np
from scipy.stats import rice

from metabounds import HierarchicalModel


def test_the_lower_end_on_a_wide_disc_does_as_well_as_any_prior_on_two_rings():
    """By Brown's identity, a Bayes risk in the plane is 2 less the marginal's information."""
    radii = np.linspace(0.01, 12, 600)
    outer, inner = rice.pdf(radii, 4.5), rice.pdf(radii, np.arange(0, 4.5, 0.25)[:, None])
    shares = np.arange(0.05, 1, 0.05)[:, None, None]
    masses = shares * outer + (1 - shares) * inner
    scores = np.gradient(np.log(masses / radii), radii, axis=-1)
    two_rings = 2 - np.trapezoid(masses * scores**2, radii).min()
    risk = HierarchicalModel(0.1, 1, 1).minimax_risk(
        [np.zeros((0, 2))], np.eye(2), task_distance=1, novel_radius=4.5
    )
    assert two_rings < risk.lower < risk.upper
