"""The Monte-Carlo error of each draw along one curve."""

import numpy as np

from metabounds.linear.polynomials import Sample
from metabounds.linear.sweep import Sweep, simulated_errors
from metabounds.steps.job import Job
from metabounds.streams import stream


def run(job: Job) -> None:
    sweep, sample = Sweep(**job.settings["sweep"]), Sample(**np.load(job.inputs[0]))
    rng = stream(job.settings["seed"], "responses", job.settings["curve"])
    errors = simulated_errors(sweep, sample, job.settings["replicates"], rng)
    np.savez(job.outputs[0], mean=errors[..., 0], variance_of_mean=errors[..., 1])
