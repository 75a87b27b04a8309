"""The files of each MAML experiment, and the slice of the config behind each job."""

from importlib.util import find_spec
from itertools import product
from typing import Any

from metabounds.config.maml import Maml
from metabounds.config.root import Settings
from metabounds.dag.jobs import Slice
from metabounds.maml.cost import flops_per_task
from metabounds.maml.engine import ENGINE_MODULES, InnerLoop
from metabounds.maml.network import Network

# Rounded down from docs/performance.md, for a laptop's core at n = 200.
TYPICAL_FLOPS_PER_SECOND = {"native": 1e11, "torch": 2e10, "learn2learn": 4e9}


def blocks(maml: Maml) -> list[str]:
    """Name each job's block of runs by its first and last run."""
    firsts = range(0, maml.runs, maml.runs_per_job)
    return [f"{first}-{min(first + maml.runs_per_job, maml.runs) - 1}" for first in firsts]


def runs(block: str) -> list[int]:
    first, last = map(int, block.split("-"))
    return list(range(first, last + 1))


def learner(maml: Maml) -> Slice:
    network = maml.network.model_dump(exclude={"initialisation"})
    return {"network": network, "inner": maml.inner.model_dump()}


def training_steps(maml: Maml) -> int:
    return maml.training.epochs * -(-maml.source_tasks // maml.training.batch)


class MamlBranch:
    """Methods take a job's wildcards: experiment, and some of n, k, noise_sd and block."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.experiments = settings, settings.experiments

    def model_files(self, wildcards: Any) -> list[str]:
        return self._block_files(wildcards, f"models/n{wildcards.n}")

    def test_files(self, wildcards: Any) -> list[str]:
        return self._block_files(wildcards, f"test_tasks/k{wildcards.k}")

    def score_files(self, wildcards: Any) -> list[str]:
        maml = self.experiments[wildcards.experiment]
        grid = product(maml.source_points, maml.novel_points, maml.noise_sds)
        folder = f"results/maml/{wildcards.experiment}/scores"
        return [f"{folder}/n{n}_k{k}_sd{sd!r}.json" for n, k, sd in grid]

    def history_files(self, experiment: str) -> list[str]:
        maml = self.experiments[experiment]
        folder, k = f"results/maml/{experiment}/histories", min(maml.novel_points)
        return [f"{folder}/n{n}_k{k}.json" for n in maml.source_points]

    def example_files(self) -> list[str]:
        """The first run at the smallest n and k."""
        maml, folder = self.experiments["paper"], "results/maml/paper"
        n, k, block = min(maml.source_points), min(maml.novel_points), blocks(maml)[0]
        return [
            f"{folder}/models/n{n}/runs{block}.npz",
            f"{folder}/test_tasks/k{k}/runs{block}.npz",
        ]

    def training_tasks(self, wildcards: Any) -> Slice:
        maml, n = self.experiments[wildcards.experiment], int(wildcards.n)
        sizes = maml.source_tasks, n, maml.training.query_points or n
        return self._design(wildcards, maml.training, *sizes)

    def test_tasks(self, wildcards: Any) -> Slice:
        test = self.experiments[wildcards.experiment].test
        return self._design(wildcards, test, test.tasks, int(wildcards.k), test.query_points)

    def training(self, wildcards: Any) -> Slice:
        maml = self.experiments[wildcards.experiment]
        return {
            **self.training_tasks(wildcards),
            **learner(maml),
            **maml.training.model_dump(include={"objective", "batch", "learning_rate", "fresh"}),
            "steps": training_steps(maml),
            "initialisation": maml.network.initialisation,
            "engine": maml.training_engine,
            "device": maml.device,
        }

    def adaptation(self, experiment: str) -> Slice:
        maml = self.experiments[experiment]
        return {**learner(maml), "engine": maml.evaluation_engine}

    def history(self, wildcards: Any) -> Slice:
        M = self.experiments[wildcards.experiment].source_tasks
        labels = {"M": M, "n": int(wildcards.n), "k": int(wildcards.k)}
        return {**self.adaptation(wildcards.experiment), "labels": labels}

    def evaluation(self, wildcards: Any) -> Slice:
        maml = self.experiments[wildcards.experiment]
        steps = sorted({maml.inner.steps, *maml.test.extra_steps})
        return {**self.history(wildcards), "noise_sd": float(wildcards.noise_sd), "steps": steps}

    def sensitivity(self, wildcards: Any) -> Slice:
        names = self.settings.sensitivity.variants
        steps = [self.experiments[f"sensitivity-{name}"].inner.steps for name in names]
        return {"variants": list(zip(names, steps, strict=True))}

    def benchmark(self, wildcards: Any) -> Slice:
        maml = self.settings.maml
        family = maml.training.model_dump(include={"amplitude", "phase"})
        return {
            **learner(maml),
            **self.settings.benchmark.model_dump(),
            "seed": self.settings.seed,
            "family": {**family, "inputs": maml.inputs},
            "batch": maml.training.batch,
            "source_points": maml.source_points,
            "engines": [
                engine for engine in ENGINE_MODULES if engine == "native" or find_spec(engine)
            ],
        }

    def gpus(self, wildcards: Any) -> int:
        return int(self.experiments[wildcards.experiment].device == "cuda")

    def training_minutes(self, wildcards: Any) -> float:
        """A rough forecast for one job on one CPU core."""
        maml, n = self.experiments[wildcards.experiment], int(wildcards.n)
        network = Network(maml.network.hidden_layers, maml.network.width)
        inner = InnerLoop(**maml.inner.model_dump())
        flops = flops_per_task(network, inner, n, maml.training.query_points or n)
        tasks = len(runs(wildcards.block)) * maml.training.epochs * maml.source_tasks
        return flops * tasks / TYPICAL_FLOPS_PER_SECOND[maml.training_engine] / 60

    def training_time_limit(self, wildcards: Any, attempt: int) -> int:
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

    def _block_files(self, wildcards: Any, folder: str) -> list[str]:
        names = blocks(self.experiments[wildcards.experiment])
        return [f"results/maml/{wildcards.experiment}/{folder}/runs{name}.npz" for name in names]

    def _design(self, wildcards: Any, stage: Any, tasks: int, support: int, query: int) -> Slice:
        inputs = self.experiments[wildcards.experiment].inputs
        family = {"amplitude": stage.amplitude, "phase": stage.phase, "inputs": inputs}
        sizes = {"tasks": tasks, "support_points": support, "query_points": query}
        return {
            "seed": self.settings.seed,
            "family": family,
            "sizes": sizes,
            "runs": runs(wildcards.block),
        }
