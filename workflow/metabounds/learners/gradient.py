"""What the learners share that adapt a network by gradient descent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.util import find_spec
from itertools import chain, repeat
from typing import ClassVar

import numpy as np

from metabounds.arguments import Array, count, positive
from metabounds.maml.engine import Engine, InnerLoop, create_engine, engine_module, needs_torch
from metabounds.maml.network import Network
from metabounds.maml.points import Floats, Points, epoch
from metabounds.maml.training import train

ENGINES = "auto", "native", "torch", "learn2learn"
LIMITS = {"steps": 1000, "epochs": 1_000_000, "batch": 10_000, "hidden_layers": 20, "width": 512}
# An engine holds buffers and no state, so it is kept out of the learner, which gets copied.
shared_engine = lru_cache(maxsize=1)(create_engine)


def engine_inputs(x: Array) -> Floats:
    """Engines take a single input without an axis of its own."""
    return (x[..., 0] if x.shape[-1] == 1 else x).astype(np.float32)


def stack_tasks(
    xs: Sequence[Array], ys: Sequence[Array], parts: int, rng: np.random.Generator
) -> tuple[Points, int]:
    """Shuffle each task's points into `parts`. Return them side by side, and the first part's size.

    Engines take tasks of one size, so a smaller task repeats its points within each part.
    """
    usable = [task for task, y in enumerate(ys) if len(y) >= parts]
    if not usable:
        raise ValueError(f"it needs source tasks of at least {parts} point(s).")
    sizes = [len(part) for part in np.array_split(max(ys, key=len), parts)]
    rows = {
        task: np.concatenate(
            list(map(np.resize, np.array_split(rng.permutation(len(ys[task])), parts), sizes))
        )
        for task in usable
    }
    x, y = (np.array([arrays[task][rows[task]] for task in usable]) for arrays in (xs, ys))
    return Points(engine_inputs(x), y.astype(np.float32)), sizes[0]


@dataclass(kw_only=True)
class GradientLearner:
    """A subclass says how the first weights are trained. The defaults are Figure 4's."""

    SPLITS_TASKS: ClassVar[bool] = True  # into support and query; otherwise all points are queries

    steps: int = 5
    learning_rate: float = 1e-3
    epochs: int = 500
    batch: int = 25
    outer_learning_rate: float = 1e-3
    hidden_layers: int = 5
    width: int = 40
    engine: str = "auto"

    def __post_init__(self) -> None:
        for name, most in LIMITS.items():
            if count(name, getattr(self, name), least=int(name != "steps")) > most:
                raise ValueError(f"{name} is limited to {most:,}.")
        positive("learning_rate", self.learning_rate)
        positive("outer_learning_rate", self.outer_learning_rate)
        if self.engine not in ENGINES:
            raise ValueError(f"engine must be one of {', '.join(ENGINES)}, not {self.engine!r}.")

    def fit(self, xs: Sequence[Array], ys: Sequence[Array], rng: np.random.Generator) -> None:
        self._network = self._network_for(xs[0].shape[1])
        start = self._first_weights(rng)
        tasks, support_points = stack_tasks(xs, ys, 1 + self.SPLITS_TASKS, rng)
        batches = chain.from_iterable(epoch(tasks, self.batch, rng) for _ in repeat(None))
        trained = train(
            self._training_engine(),
            start[None],
            [batches],
            support_points * self.SPLITS_TASKS,
            self.epochs * -(-len(tasks.y) // self.batch),
            self.outer_learning_rate,
        )
        self._weights = trained.weights[:, -1]

    def predict(self, support_x: Array, support_y: Array, query_x: Array) -> Array:
        inner = self._inner_loop()
        if not len(support_y):  # a mean over no points has no gradient
            inner = replace(inner, steps=0)
        engine = shared_engine(self._engine_name(self._network.inputs), self._network, inner)
        support = Points(engine_inputs(support_x[None, None]), np.array([[support_y]], np.float32))
        return engine.predict(self._weights, support, engine_inputs(query_x[None, None]))[0, 0]

    def _inner_loop(self) -> InnerLoop:
        """How the learner adapts to a novel task."""
        return InnerLoop(self.steps, self.learning_rate)

    def _training_engine(self) -> Engine:
        """Whose meta-gradient Adam follows."""
        return self._engine(self._inner_loop())

    def _first_weights(self, rng: np.random.Generator) -> Floats:
        return self._network.draw_weights("pytorch", rng)

    def _network_for(self, dimension: int) -> Network:
        return Network(self.hidden_layers, self.width, dimension)

    def _engine(self, inner: InnerLoop) -> Engine:
        return create_engine(self._engine_name(self._network.inputs), self._network, inner)

    def _engine_name(self, dimension: int) -> str:
        torch_only = needs_torch(self._network_for(dimension), self._inner_loop())
        name = self.engine.replace("auto", "torch" if torch_only else "native")
        what = type(self).__name__ + (f" on {dimension} inputs" if dimension > 1 else "")
        if torch_only and name != "torch":
            raise ValueError(f"{what} runs on the engine torch only, not on {name}.")
        if name != "native" and not find_spec(name):
            raise ValueError(
                f"{what} needs {name}, which is not installed. `envs/run --all` installs it in a "
                f"clone; elsewhere, use `pip install {name}`."
            )
        return name

    def _modules(self, dimension: int) -> list[str]:
        return [engine_module(self._engine_name(dimension))]
