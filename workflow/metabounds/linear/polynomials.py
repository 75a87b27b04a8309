"""The polynomial regression environment of Section 6.1 and Appendix D.1."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from metabounds.arguments import Array
from metabounds.streams import stream


def features(x: Array, dimension: int) -> Array:
    """The columns 1, x, ..., x^(d-1)."""
    return np.vander(x.ravel(), dimension, increasing=True).reshape(*x.shape, dimension)


@dataclass(frozen=True)
class Sample:
    """Parameters drawn once, and many draws of the inputs. Smaller samples are its prefixes."""

    source_parameters: Array  # (M, d)
    novel_parameter: Array  # (d,)
    source_inputs: Array  # (M, draws, n)
    novel_inputs: Array  # (k, draws)

    def designs(self) -> Iterator[tuple[Array, Array]]:
        """Yield the source designs and the novel design of each draw."""
        dimension = len(self.novel_parameter)
        for draw, novel_inputs in enumerate(self.novel_inputs.T):
            yield (
                features(self.source_inputs[:, draw], dimension),
                features(novel_inputs, dimension),
            )


def draw_sample(
    seed: int, tau: Sequence[float], task_variance: float, draws: int, sizes: Mapping[str, int]
) -> Sample:
    M, n, k = sizes["M"], sizes["n"], sizes["k"]
    task_sd = np.sqrt(task_variance)
    return Sample(
        stream(seed, "source parameters").normal(tau, task_sd, (M, len(tau))),
        stream(seed, "novel parameter").normal(tau, task_sd, len(tau)),
        stream(seed, "source inputs", n).uniform(-1, 1, (M, draws, n)),
        stream(seed, "novel inputs").uniform(-1, 1, (k, draws)),
    )
