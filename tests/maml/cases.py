import os
from importlib.util import find_spec

import numpy as np
import pytest

from metabounds.maml.points import Points

# Without a C compiler learn2learn cannot be built. CI may never skip it.
needs_learn2learn = pytest.mark.skipif(
    not find_spec("learn2learn") and not os.environ.get("CI"),
    reason="learn2learn is not installed: `envs/run --all` builds it, given a C compiler",
)
ENGINES = ["native", "torch", pytest.param("learn2learn", marks=needs_learn2learn)]


def problem(network, support_points, query_points, runs=2, tasks=3, seed=0):
    rng = np.random.default_rng(seed)
    weights = np.array([network.draw_weights("pytorch", rng) for _ in range(runs)])
    xs = [rng.uniform(-5, 5, (runs, tasks, n)).astype("f") for n in (support_points, query_points)]
    amplitudes = rng.uniform(1, 4, (runs, tasks, 1)).astype("f")
    return 1.5 * weights, *(Points(x, amplitudes * np.sin(x)) for x in xs)


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)
