"""Draw the parameters and the inputs of one curve."""

import numpy as np

from metabounds.linear.polynomials import draw_sample
from metabounds.steps.job import Job


def run(job: Job) -> None:
    np.savez(job.outputs[0], **vars(draw_sample(**job.settings)))
