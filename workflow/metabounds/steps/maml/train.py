"""Meta-train a block of runs."""

import logging
from dataclasses import replace

import numpy as np

from metabounds.maml.engine import InnerLoop, create_engine
from metabounds.maml.episodes import Pool
from metabounds.maml.network import Network
from metabounds.maml.training import train
from metabounds.steps.job import Job
from metabounds.steps.maml.blocks import design_of, read_block, write_block
from metabounds.streams import stream

logger = logging.getLogger(__name__)


def run(job: Job) -> None:
    settings, runs = job.settings, job.settings["runs"]
    design, network = design_of(settings), Network(**settings["network"])
    inner, support_points = InnerLoop(**settings["inner"]), design.support_points
    if settings["objective"] == "pretraining":  # no inner loop, and every point is a query
        inner, support_points = replace(inner, steps=0), 0
    streams = [stream(settings["seed"], "initial weights", run) for run in runs]
    trained = train(
        create_engine(settings["engine"], network, inner, settings["device"]),
        np.array([network.draw_weights(settings["initialisation"], rng) for rng in streams]),
        [
            design.batches(Pool(**pool), run, settings["batch"], settings["fresh"])
            for run, pool in read_block(job.inputs[0])
        ],
        support_points,
        settings["steps"],
        settings["learning_rate"],
    )
    records = []
    for run, weights, losses in zip(runs, trained.weights, trained.losses, strict=True):
        records.append({"steps": trained.steps, "weights": weights, "losses": losses})
        if np.isnan(weights[-1]).any():
            logger.warning("Run %d diverged in training, at n = %d.", run, design.support_points)
    write_block(job.outputs[0], runs, records)
