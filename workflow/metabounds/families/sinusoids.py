"""The tasks of Section 6.2."""

from dataclasses import dataclass

import numpy as np

from metabounds.arguments import Array


@dataclass(frozen=True, kw_only=True)
class Sinusoids:
    """y = amplitude * sin(x - phase), with all three drawn uniformly from their intervals."""

    amplitude: tuple[float, float] = (1, 4)
    phase: tuple[float, float] = (0, np.pi / 2)
    inputs: tuple[float, float] = (-5, 5)

    def draw_tasks(self, count: int, rng: np.random.Generator) -> Array:
        return np.column_stack([rng.uniform(*ends, count) for ends in (self.amplitude, self.phase)])

    def draw_inputs(self, count: int, rng: np.random.Generator) -> Array:
        return rng.uniform(*self.inputs, (count, 1))

    def label(self, parameters: Array, x: Array) -> Array:
        return parameters[:, :1] * np.sin(x[..., 0] - parameters[:, 1:])
