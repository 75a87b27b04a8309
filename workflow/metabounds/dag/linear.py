"""The curves of Figure 3, and the slice of the config behind each."""

from dataclasses import dataclass
from typing import Any

from metabounds.config.root import Settings
from metabounds.dag.jobs import Slice


@dataclass(frozen=True)
class Curve:
    """`panels` names the panel of each novel noise variance."""

    source_tasks: list[int]
    source_points: int
    novel_points: list[int]
    source_noise_variance: float
    novel_noise_variances: list[float]
    panels: list[str]


def log_grid(start: float, stop: float, count: int) -> list[float]:
    # Rounded, so that the last bit of a machine's pow() cannot rerun a job.
    values = (start * (stop / start) ** (index / max(count - 1, 1)) for index in range(count))
    return [float(f"{value:.12g}") for value in values]


class LinearBranch:
    def __init__(self, settings: Settings) -> None:
        self.seed, self.linear = settings.seed, settings.linear
        a, b = self.linear.panel_a, self.linear.panel_b
        sweep = log_grid(**a.novel_noise_variances.model_dump())
        self.curves = {
            f"M{M}_n{n}_k{k}": Curve(
                [M], n, [k], a.source_noise_variance, sweep, ["A"] * len(sweep)
            )
            for M, n, k in a.sizes
        }
        tasks, shots = sorted(b.source_tasks), sorted(b.novel_points)
        noise = b.source_noise_variance, [b.novel_noise_variance, b.source_noise_variance]
        self.curves["vary_M"] = Curve(tasks, b.source_points, shots[:1], *noise, ["B", "C"])
        self.curves["vary_k"] = Curve(tasks[:1], b.source_points, shots, *noise, ["B", "C"])

    def environment(self) -> Slice:
        return {"seed": self.seed, **self.linear.model_dump(include={"tau", "task_variance"})}

    def example(self, wildcards: Any) -> Slice:
        return {**self.environment(), **self.linear.figure1.model_dump()}

    def sample(self, wildcards: Any) -> Slice:
        curve = self.curves[wildcards.curve]
        sizes = {"M": curve.source_tasks[-1], "n": curve.source_points, "k": curve.novel_points[-1]}
        return {**self.environment(), "draws": self.linear.draws, "sizes": sizes}

    def exact(self, wildcards: Any) -> Slice:
        sweep = {**vars(self.curves[wildcards.curve]), "task_variance": self.linear.task_variance}
        del sweep["source_points"], sweep["panels"]
        return {"sweep": sweep}

    def simulated(self, wildcards: Any) -> Slice:
        simulation = {"seed": self.seed, "replicates": self.linear.replicates}
        return {**self.exact(wildcards), **simulation, "curve": wildcards.curve}

    def table(self, wildcards: Any) -> Slice:
        return {"curves": [{"name": name, **vars(curve)} for name, curve in self.curves.items()]}
