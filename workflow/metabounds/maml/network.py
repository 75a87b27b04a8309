"""The ReLU network inputs -> width -> ... -> width -> 1, with its weights in one flat vector."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from metabounds.maml.points import Floats

Initialisation = Literal["pytorch", "he", "small"]


@dataclass(frozen=True)
class Network:
    """Each layer stores its (fan_in, fan_out) matrix by rows, then its bias."""

    hidden_layers: int
    width: int
    inputs: int = 1

    @property
    def shapes(self) -> list[tuple[int, int]]:
        return list(pairwise([self.inputs, *[self.width] * self.hidden_layers, 1]))

    @property
    def size(self) -> int:
        return sum((fan_in + 1) * fan_out for fan_in, fan_out in self.shapes)

    def layers(self, weights: Any) -> list[tuple[Any, Any]]:
        """Split the last axis of an array or a tensor into (matrix, bias) views."""
        layers, start = [], 0
        for fan_in, fan_out in self.shapes:
            middle = start + fan_in * fan_out
            matrix = weights[..., start:middle].reshape(*weights.shape[:-1], fan_in, fan_out)
            start = middle + fan_out
            layers.append((matrix, weights[..., middle:start]))
        return layers

    def draw_weights(self, scheme: Initialisation, rng: np.random.Generator) -> Floats:
        weights = np.zeros(self.size, np.float32)
        for matrix, bias in self.layers(weights):
            fan_in = len(matrix)
            if scheme == "pytorch":  # the default of torch.nn.Linear
                matrix[:] = rng.uniform(-1, 1, matrix.shape) / np.sqrt(fan_in)
                bias[:] = rng.uniform(-1, 1, bias.shape) / np.sqrt(fan_in)
            else:
                sd = np.sqrt(2 / fan_in) if scheme == "he" else 0.01
                matrix[:] = rng.normal(0, sd, matrix.shape)
        return weights
