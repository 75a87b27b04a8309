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


def squared_norm(values: Array) -> float:
    return float(np.vdot(values, values))


def prior_offset(source: SourceFit, source_parameters: Array, novel_parameter: Array) -> Array:
    """E[mean of tau] - theta, from differences, so that equal tasks give exactly zero."""
    return source.tau_mean(source.roots @ (source_parameters - novel_parameter)[..., None])


def map_risk(source: SourceFit, novel: NovelFit, offset: Array, noise_variance: float) -> Risk:
    """The bias of equation 95, and the variance of Lemma 16."""
    weight = novel.prior_weight(noise_variance)
    from_novel = noise_variance * squared_norm(novel.gain(noise_variance))
    from_sources = squared_norm(weight @ source.noise_factor)
    return Risk(squared_norm(weight @ offset), from_novel + from_sources)


def mle_risk(design: Array, parameter: Array, noise_variance: float) -> Risk:
    """Minimum-norm least squares misses the part of theta in the design's null space."""
    inverse = np.linalg.pinv(design, rtol=max(design.shape) * np.finfo(float).eps)
    missed = parameter - inverse @ (design @ parameter)
    return Risk(squared_norm(missed), noise_variance * squared_norm(inverse))
