"""The exact risk of each draw along one curve."""

import numpy as np

from metabounds.linear.polynomials import Sample
from metabounds.linear.sweep import Sweep, exact_risks
from metabounds.steps.job import Job


def run(job: Job) -> None:
    risks = exact_risks(Sweep(**job.settings["sweep"]), Sample(**np.load(job.inputs[0])))
    np.savez(job.outputs[0], bias_squared=risks[..., 0], variance=risks[..., 1])
