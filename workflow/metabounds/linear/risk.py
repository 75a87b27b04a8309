"""Exact expected squared errors of the estimate, over the noise."""

from dataclasses import dataclass

import numpy as np

from metabounds.arguments import Array
from metabounds.linear.posterior import NovelFit, SourceFit


@dataclass(frozen=True)
class Risk:
    """The two parts of E||estimate - theta||^2."""

    bias_squared: float
    variance: float

    @property
    def total(self) -> float:
        return self.bias_squared + self.variance


@dataclass(frozen=True)
class Bracket:
    """Two certified ends, between which a risk lies."""

    lower: float
    upper: float


def squared_norm(values: Array) -> float:
    return float(np.vdot(values, values))


def prior_offset(source: SourceFit, source_parameters: Array, novel_parameter: Array) -> Array:
    """E[mean of tau] - theta, from differences, so that equal tasks give exactly zero."""
    return source.tau_mean(source.roots @ (source_parameters - novel_parameter)[..., None])


def map_variance(source: SourceFit, novel: NovelFit, noise_variance: float) -> tuple[float, float]:
    """Lemma 16: the variance due to the novel task's noise, and to the source tasks'."""
    from_novel = noise_variance * squared_norm(novel.gain(noise_variance))
    return from_novel, squared_norm(novel.prior_weight(noise_variance) @ source.noise_factor)


def map_risk(source: SourceFit, novel: NovelFit, offset: Array, noise_variance: float) -> Risk:
    """The bias is that of equation 95."""
    bias = novel.prior_weight(noise_variance) @ offset
    return Risk(squared_norm(bias), sum(map_variance(source, novel, noise_variance)))


def mle_risk(design: Array, parameter: Array, noise_variance: float) -> Risk:
    """Minimum-norm least squares misses the part of theta in the design's null space."""
    inverse = np.linalg.pinv(design, rtol=max(design.shape) * np.finfo(float).eps)
    missed = parameter - inverse @ (design @ parameter)
    return Risk(squared_norm(missed), noise_variance * squared_norm(inverse))
