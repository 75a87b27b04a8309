"""Draw the parameters and the inputs of one curve."""

from pathlib import Path

import numpy as np

from metabounds.linear.polynomials import draw_sample
from metabounds.pipeline.linear.settings import Sampling


def run(settings: Sampling, *, sample: Path) -> None:
    drawn = draw_sample(
        settings.seed, settings.tau, settings.task_variance, settings.draws, settings.sizes
    )
    np.savez(sample, **vars(drawn))
