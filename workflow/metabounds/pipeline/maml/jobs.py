"""The files of each MAML experiment, and its jobs."""

from collections.abc import Callable
from importlib.util import find_spec
from itertools import product
from typing import Any

from metabounds.families.episodes import Sampler
from metabounds.families.sinusoids import Sinusoids
from metabounds.maml.cost import flops_per_task
from metabounds.maml.engine import InnerLoop, engine_module
from metabounds.maml.network import Network
from metabounds.pipeline.config import Config
from metabounds.pipeline.jobs import Wildcards, describe, job
from metabounds.pipeline.maml.config import Maml
from metabounds.pipeline.maml.settings import (
    Adaptation,
    Evaluation,
    Table,
    TestTasks,
    Timing,
    Training,
    TrainingTasks,
)

# Rounded down from docs/performance.md, for a laptop's core at n = 200.
TYPICAL_FLOPS_PER_SECOND = {"native": 1e11, "torch": 2e10, "learn2learn": 4e9}


def blocks(maml: Maml) -> list[str]:
    """Name each job's block of runs by its first and last run."""
    firsts = range(0, maml.runs, maml.runs_per_job)
    return [f"{first}-{min(first + maml.runs_per_job, maml.runs) - 1}" for first in firsts]


def runs(block: str) -> list[int]:
    first, last = map(int, block.split("-"))
    return list(range(first, last + 1))


def adaptation(maml: Maml, engine: str) -> Adaptation:
    network, inner = maml.network, maml.inner
    return Adaptation(
        engine,
        Network(network.hidden_layers, network.width),
        InnerLoop(inner.steps, inner.learning_rate, inner.first_order),
    )


def source_family(maml: Maml) -> Sinusoids:
    training = maml.training
    return Sinusoids(amplitude=training.amplitude, phase=training.phase, inputs=maml.inputs)


def novel_family(maml: Maml) -> Sinusoids:
    return Sinusoids(amplitude=maml.test.amplitude, phase=maml.test.phase, inputs=maml.inputs)


def sizes(maml: Maml, wildcards: Wildcards) -> dict[str, int]:
    return {"M": maml.source_tasks, "n": int(wildcards.n), "k": int(wildcards.k)}


class MamlBranch:
    """Methods take a job's wildcards: experiment, and some of n, k, noise_sd and block."""

    def __init__(self, config: Config) -> None:
        self.config, self.seed, self.experiments = config, config.seed, config.experiments

    def model_files(self, wildcards: Wildcards) -> list[str]:
        return self._block_files(wildcards, f"models/n{wildcards.n}")

    def test_files(self, wildcards: Wildcards) -> list[str]:
        return self._block_files(wildcards, f"test_tasks/k{wildcards.k}")

    def score_files(self, wildcards: Wildcards) -> list[str]:
        maml = self.experiments[wildcards.experiment]
        grid = product(maml.source_points, maml.novel_points, maml.noise_sds)
        folder = f"results/maml/{wildcards.experiment}/scores"
        return [f"{folder}/n{n}_k{k}_sd{sd!r}.json" for n, k, sd in grid]

    def training_tasks(self, wildcards: Wildcards) -> str:
        sampler = self._source_sampler(wildcards)
        return describe(TrainingTasks(self.seed, sampler, runs(wildcards.block)))

    def test_tasks(self, wildcards: Wildcards) -> str:
        maml = self.experiments[wildcards.experiment]
        counts = maml.test.tasks, int(wildcards.k), maml.test.query_points
        sampler = Sampler(self.seed, novel_family(maml), *counts)
        return describe(TestTasks(self.seed, sampler, runs(wildcards.block)))

    def training(self, wildcards: Wildcards) -> str:
        maml = self.experiments[wildcards.experiment]
        settings = Training(
            seed=self.seed,
            sampler=self._source_sampler(wildcards),
            runs=runs(wildcards.block),
            adaptation=adaptation(maml, maml.training_engine),
            device=maml.device,
            initialisation=maml.network.initialisation,
            objective=maml.training.objective,
            steps=maml.training.epochs * -(-maml.source_tasks // maml.training.batch),
            batch=maml.training.batch,
            learning_rate=maml.training.learning_rate,
            fresh=maml.training.fresh,
        )
        return describe(settings, imports=[engine_module(maml.training_engine)])

    def evaluation(self, wildcards: Wildcards) -> str:
        maml = self.experiments[wildcards.experiment]
        settings = Evaluation(
            adaptation=adaptation(maml, maml.evaluation_engine),
            sizes=sizes(maml, wildcards),
            noise_sd=float(wildcards.noise_sd),
            inner_steps=sorted({maml.inner.steps, *maml.test.extra_steps}),
        )
        return describe(settings, imports=[engine_module(maml.evaluation_engine)])

    def table(self, experiment: str) -> Callable[[Wildcards], str]:
        return job(Table(self.experiments[experiment].inner.steps))

    def benchmark(self, wildcards: Wildcards) -> str:
        maml, turns = self.config.maml, self.config.benchmark
        engines = ["native", *filter(find_spec, ["jax", "torch", "learn2learn"])]
        family, timed = source_family(maml), adaptation(maml, "native")
        settings = Timing(
            seed=self.seed,
            samplers=[
                Sampler(self.seed, family, maml.training.batch, n, n) for n in maml.source_points
            ],
            network=timed.network,
            inner=timed.inner,
            engines=engines,
            rounds=turns.rounds,
            seconds=turns.seconds,
        )
        return describe(
            settings, imports=[engine_module(name) for name in engines if name != "jax"]
        )

    def gpus(self, wildcards: Wildcards) -> int:
        return int(self.experiments[wildcards.experiment].device == "cuda")

    def training_minutes(self, wildcards: Wildcards) -> float:
        """A rough forecast for one job on one CPU core."""
        maml, n = self.experiments[wildcards.experiment], int(wildcards.n)
        trained = adaptation(maml, maml.training_engine)
        flops = flops_per_task(trained.network, trained.inner, n, maml.training.query_points or n)
        tasks = len(runs(wildcards.block)) * maml.training.epochs * maml.source_tasks
        return flops * tasks / TYPICAL_FLOPS_PER_SECOND[trained.engine] / 60

    def training_time_limit(self, wildcards: Wildcards, attempt: int) -> int:
        return attempt * round(5 + 3 * self.training_minutes(wildcards))

    def notice(self, workflow: Any) -> str | None:
        """Say how long the grid takes, if much of it is due."""
        due = [job for job in workflow.dag.needrun_jobs() if job.rule.name.endswith("meta_train")]
        grid = [job.wildcards for job in due if job.wildcards.experiment == "paper"]
        # Evaluation and start-up add about a third to the training.
        minutes = 4 / 3 * sum(map(self.training_minutes, grid))
        cores = workflow.resource_settings.cores or 1
        if minutes < 1:
            return None
        return (
            f"The MAML grid is due: {len(grid)} training jobs, roughly "
            f"{max(minutes / cores, 1):.0f} minutes on {cores} laptop cores. For a first look "
            "within two minutes, press Ctrl-C and run `snakemake preview`. Finished jobs are kept."
        )

    def _block_files(self, wildcards: Wildcards, folder: str) -> list[str]:
        names = blocks(self.experiments[wildcards.experiment])
        return [f"results/maml/{wildcards.experiment}/{folder}/runs{name}.npz" for name in names]

    def _source_sampler(self, wildcards: Wildcards) -> Sampler:
        maml, n = self.experiments[wildcards.experiment], int(wildcards.n)
        query_points = maml.training.query_points or n
        return Sampler(self.seed, source_family(maml), maml.source_tasks, n, query_points)
