"""The reference engine: learn2learn's own MAML, one task at a time."""

import contextlib
import io
import warnings
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import mse_loss

from metabounds.maml.engine import InnerLoop
from metabounds.maml.network import Network
from metabounds.maml.points import Floats, Points

# Importing learn2learn loads gym and torchvision, which MAML never uses. Both complain.
with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
    from learn2learn.algorithms import MAML


def column(values: Floats) -> torch.Tensor:
    return torch.tensor(values)[:, None]


class Learn2learnEngine:
    def __init__(self, network: Network, inner: InnerLoop) -> None:
        self.network, self.inner = network, inner
        self.linears = [nn.Linear(*shape) for shape in network.shapes]
        modules = [module for linear in self.linears for module in (linear, nn.ReLU())]
        self.maml = MAML(nn.Sequential(*modules[:-1]), inner.learning_rate, inner.first_order)

    def meta_gradient(
        self, weights: Floats, support: Points, query: Points
    ) -> tuple[Floats, Floats]:
        runs, tasks, _ = support.x.shape
        losses, gradients = np.zeros(runs, np.float32), np.empty_like(weights)
        for run in range(runs):
            self._load(weights[run])
            self.maml.zero_grad()
            for task in range(tasks):
                learner = self._adapt(support, run, task, self.inner.first_order)
                predictions = learner(column(query.x[run, task]))
                loss: Any = mse_loss(predictions, column(query.y[run, task])) / tasks
                loss.backward()
                losses[run] += loss.item()
            parts = [parameter.grad.t().flatten() for parameter in self.maml.parameters()]
            gradients[run] = torch.cat(parts).numpy()
        return losses, gradients

    def predict(self, weights: Floats, support: Points, inputs: Floats) -> Floats:
        predictions = np.empty_like(inputs)
        for run, start in enumerate(weights):
            self._load(start)
            for task, at in enumerate(inputs[run]):
                learner = self._adapt(support, run, task, first_order=True)
                predictions[run, task] = learner(column(at)).detach().numpy()[:, 0]
        return predictions

    @torch.no_grad()
    def _load(self, weights: Floats) -> None:
        layers = self.network.layers(torch.tensor(weights))
        for linear, (matrix, bias) in zip(self.linears, layers, strict=True):
            linear.weight.copy_(matrix.T)
            linear.bias.copy_(bias)

    def _adapt(self, support: Points, run: int, task: int, first_order: bool) -> Any:
        x, y = column(support.x[run, task]), column(support.y[run, task])
        learner = self.maml.clone(first_order=first_order)
        for _ in range(self.inner.steps):
            learner.adapt(mse_loss(learner(x), y))
        return learner


def create(network: Network, inner: InnerLoop, device: str) -> Learn2learnEngine:
    return Learn2learnEngine(network, inner)
