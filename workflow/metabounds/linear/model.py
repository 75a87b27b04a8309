"""The public face of the hierarchical linear model."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from metabounds.arguments import Array, array, non_negative, positive
from metabounds.linear.compression import CompressedTasks
from metabounds.linear.posterior import NovelFit, SourceFit
from metabounds.linear.risk import Bracket, Risk, map_risk, mle_risk, prior_offset, squared_norm
from metabounds.linear.worst_case import worst_case_risk


@dataclass(frozen=True)
class Gaussian:
    """A posterior. Its mean is the MAP estimate."""

    mean: Array
    covariance: Array


@dataclass(frozen=True)
class HierarchicalModel:
    """y_i = X_i theta_i + noise, with theta_i ~ N(tau, task_variance I) and a flat prior on tau.

    Source arguments hold one array for each task. Tasks may have any number of rows, as long
    as the source rows together span all d features.
    """

    task_variance: float
    source_noise_variance: float
    novel_noise_variance: float

    def __post_init__(self) -> None:
        non_negative("task_variance", self.task_variance)
        positive("source_noise_variance", self.source_noise_variance)
        positive("novel_noise_variance", self.novel_noise_variance)

    def tau_posterior(
        self, source_designs: Iterable[ArrayLike], source_responses: Iterable[ArrayLike]
    ) -> Gaussian:
        """The posterior of the shared mean tau (equations 24-26)."""
        source, mean = self._learn(source_designs, source_responses)
        return Gaussian(mean[:, 0], source.tau_factor @ source.tau_factor.T)

    def posterior(
        self,
        source_designs: Iterable[ArrayLike],
        source_responses: Iterable[ArrayLike],
        novel_design: ArrayLike,
        novel_response: ArrayLike,
    ) -> Gaussian:
        """The posterior of the novel task's parameters (equations 27-30)."""
        source, prior_mean = self._learn(source_designs, source_responses)
        novel = fit_novel(source, novel_design)
        response = array("novel_response", novel_response, len(novel.design))
        mean = novel.mean(prior_mean, response[:, None], self.novel_noise_variance)
        factor = novel.covariance_factor(self.novel_noise_variance)
        return Gaussian(mean[:, 0], factor @ factor.T)

    def risk(
        self,
        source_designs: Iterable[ArrayLike],
        source_parameters: ArrayLike,
        novel_design: ArrayLike,
        novel_parameter: ArrayLike,
    ) -> Risk:
        """The MAP estimate's expected squared error, over the noise, at fixed parameters."""
        source, novel = fit_designs(self, source_designs, novel_design)
        tasks, dimension, _ = source.roots.shape
        offset = prior_offset(
            source,
            array("source_parameters", source_parameters, tasks, dimension),
            array("novel_parameter", novel_parameter, dimension),
        )
        return map_risk(source, novel, offset, self.novel_noise_variance)

    def bayes_risk(self, source_designs: Iterable[ArrayLike], novel_design: ArrayLike) -> float:
        """The MAP estimate's risk, averaged over parameters drawn from the model, at any tau."""
        _, novel = fit_designs(self, source_designs, novel_design)
        return squared_norm(novel.covariance_factor(self.novel_noise_variance))

    def worst_case_risk(
        self, source_designs: Iterable[ArrayLike], novel_design: ArrayLike, radius: float = 1.0
    ) -> Bracket:
        """The MAP estimate's largest risk when every task's parameters have norm <= `radius`."""
        source, novel = fit_designs(self, source_designs, novel_design)
        radius = non_negative("radius", radius)
        return worst_case_risk(source, novel, self.novel_noise_variance, radius)

    def mle(self, novel_design: ArrayLike, novel_response: ArrayLike) -> Array:
        """The baseline without source tasks: least squares, of minimum norm when k < d."""
        design = array("novel_design", novel_design, None, None)
        response = array("novel_response", novel_response, len(design))
        return np.linalg.lstsq(design, response)[0]

    def mle_risk(self, novel_design: ArrayLike, novel_parameter: ArrayLike) -> Risk:
        """The expected squared error of `mle`."""
        parameter = array("novel_parameter", novel_parameter, None)
        design = array("novel_design", novel_design, None, len(parameter))
        return mle_risk(design, parameter, self.novel_noise_variance)

    def _learn(
        self, source_designs: Iterable[ArrayLike], source_responses: Iterable[ArrayLike]
    ) -> tuple[SourceFit, Array]:
        designs, responses = checked_designs(source_designs), list(source_responses)
        if len(responses) != len(designs):
            raise ValueError(
                f"There are {len(designs)} source_designs but {len(responses)} source_responses. "
                "Give one array of each for every task."
            )
        columns = [
            array(f"source_responses[{task}]", response, len(designs[task]))[:, None]
            for task, response in enumerate(responses)
        ]
        tasks = CompressedTasks(designs)
        source = fit_source(self, tasks)
        return source, source.tau_mean(tasks.project(columns))


def checked_designs(source_designs: Iterable[ArrayLike]) -> list[Array]:
    designs = list(source_designs)
    if not designs:
        raise ValueError("tau cannot be identified without a source task. Give at least one.")
    dimension = array("source_designs[0]", designs[0], None, None).shape[1]
    if dimension == 0:
        raise ValueError("source_designs have no columns. Give at least one feature.")
    return [
        array(f"source_designs[{task}]", design, None, dimension)
        for task, design in enumerate(designs)
    ]


def fit_source(model: HierarchicalModel, tasks: CompressedTasks) -> SourceFit:
    task_factor = np.sqrt(model.task_variance) * np.eye(tasks.roots.shape[-1])
    return SourceFit(tasks.roots, task_factor, model.source_noise_variance)


def fit_designs(
    model: HierarchicalModel, source_designs: Iterable[ArrayLike], novel_design: ArrayLike
) -> tuple[SourceFit, NovelFit]:
    source = fit_source(model, CompressedTasks(checked_designs(source_designs)))
    return source, fit_novel(source, novel_design)


def fit_novel(source: SourceFit, novel_design: ArrayLike) -> NovelFit:
    design = array("novel_design", novel_design, None, len(source.prior_factor))
    return NovelFit(design, source.prior_factor)
