"""The three-layer perceptrons: one pre-trained on every prefix, then a copy fine-tuned for each state."""

from copy import deepcopy
from typing import NamedTuple

import torch
from torch import Tensor, nn

from stream_app.forecast.state_index import GLOBAL_HEAD
from stream_app.training.aets.descent import Rows, descend, for_all, steps_for
from stream_app.training.aets.settings import Settings
from stream_app.training.aets.vectors import Vectors

GENTLY = 0.3
"""The share of the learning rate for weights that have been trained once already."""
_ROWS_TO_STOP_ALONE = 100


class Prefixes(NamedTuple):
    vectors: Rows
    heads: Tensor
    remaining: Tensor

    def through(self, layers: nn.Module) -> "Prefixes":
        return self._replace(vectors=for_all(lambda rows: layers(self.vectors[rows]), len(self.vectors)))


class PerState(nn.Module):
    """Sigmoid layers and a linear output, with weights for each head, so that a batch trains many at once."""

    def __init__(self, layers: list[nn.Linear], heads: int) -> None:
        super().__init__()
        self.shapes = [(layer.in_features, layer.out_features) for layer in layers]
        start = torch.cat(
            [part.detach().flatten() for layer in layers for part in (layer.weight.T, layer.bias)]
        )
        self.table = nn.Parameter(start.repeat(heads, 1))

    def layers(self, heads: Tensor) -> list[tuple[Tensor, Tensor]]:
        sizes = [size for inputs, outputs in self.shapes for size in (inputs * outputs, outputs)]
        parts = torch.split(self.table.index_select(0, heads), sizes, dim=1)
        return [
            (weights.reshape(-1, *shape), bias)
            for weights, bias, shape in zip(parts[::2], parts[1::2], self.shapes, strict=True)
        ]

    def forward(self, signal: Tensor, heads: Tensor) -> Tensor:
        for depth, (weights, bias) in enumerate(self.layers(heads)):
            signal = ((signal.sigmoid() if depth else signal)[:, :, None] * weights).sum(1) + bias
        return signal[:, 0]


def perceptron(inputs: int, median: Tensor, settings: Settings) -> list[nn.Linear]:
    """It starts by answering the median. From elsewhere, every error has one sign, and the first steps
    push all units the same way until they saturate for good.
    """
    first, second = settings.first_neurons, settings.second_neurons
    hidden, output = nn.Linear(first, second), nn.Linear(second, 1)
    output.bias.data += median - output(hidden(torch.full((first,), 0.5)).sigmoid()).detach()
    return [nn.Linear(inputs, first), hidden, output]


def pretrain(
    encoder: nn.Sequential, layers: list[nn.Linear], fit: Prefixes, validation: Prefixes, settings: Settings
) -> None:
    """Leaves the weights that did best on the validation prefixes."""
    rate = settings.learning_rate
    network = nn.Sequential(layers[0], nn.Sigmoid(), layers[1], nn.Sigmoid(), layers[2], nn.Flatten(0))
    groups = [{"params": network.parameters(), "lr": rate}]
    if settings.auto_encoder and settings.tune_encoder:
        groups.append({"params": encoder.parameters(), "lr": rate * GENTLY})
        network = encoder + network
    elif settings.auto_encoder:
        fit, validation = fit.through(encoder), validation.through(encoder)

    def loss(rows: Tensor) -> Tensor:
        batch = fit.vectors.thinned(rows) if isinstance(fit.vectors, Vectors) else fit.vectors[rows]
        return nn.functional.l1_loss(network(batch), fit.remaining[rows])

    least, best = torch.inf, network.state_dict()
    rows = len(fit.vectors)
    for _ in descend(groups, loss, rows, steps_for(rows, settings.epochs, settings.most_steps)):
        predicted = for_all(lambda rows: network(validation.vectors[rows]), len(validation.vectors))
        if (error := nn.functional.l1_loss(predicted, validation.remaining).item()) < least:
            least, best = error, deepcopy(network.state_dict())
    network.load_state_dict(best)


def fine_tune(states: PerState, fit: Prefixes, validation: Prefixes, rate: float, steps: int) -> float:
    """Each state keeps the weights that did best on its validation prefixes. Returns their mean error.

    States with few such prefixes would choose by luck, so they choose together.
    """
    heads = len(states.table)
    alone = torch.bincount(validation.heads, minlength=heads) >= _ROWS_TO_STOP_ALONE
    group = torch.where(alone, torch.arange(heads), GLOBAL_HEAD)

    def errors(prefixes: Prefixes, rows: Tensor) -> Tensor:
        predicted: Tensor = states(prefixes.vectors[rows], prefixes.heads[rows])
        return (predicted - prefixes.remaining[rows]).abs()

    least, best = torch.full((heads,), torch.inf), states.table.detach().clone()
    groups = [{"params": states.parameters(), "lr": rate}]
    for _ in descend(groups, lambda rows: errors(fit, rows).mean(), len(fit.vectors), steps):
        found = for_all(lambda rows: errors(validation, rows), len(validation.vectors))
        totals = torch.bincount(group[validation.heads], found, minlength=heads)
        better = (totals < least)[group]
        best[better], least = states.table.detach()[better], torch.minimum(least, totals)
    states.table.data = best
    return least.sum().item() / len(validation.vectors)
