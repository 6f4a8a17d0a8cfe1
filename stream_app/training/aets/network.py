"""Training one AETS from end to end, and turning it into plain arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from stream_app.forecast.aets.encoding import Encoding
from stream_app.forecast.aets.network import Aets, Layer
from stream_app.forecast.moments import Moments
from stream_app.forecast.predictors import Floats
from stream_app.training.aets.auto_encoder import stacked_encoder
from stream_app.training.aets.descent import for_all, steps_for
from stream_app.training.aets.perceptrons import GENTLY, PerState, Prefixes, fine_tune, perceptron, pretrain
from stream_app.training.aets.settings import Settings
from stream_app.training.aets.vectors import Vectors, choose_inputs, learn_encoding
from stream_app.training.examples import Examples
from stream_app.training.material import Material, events_of

_MOST_VALIDATION_ROWS = 30_000


@dataclass(frozen=True)
class Network:
    encoding: Encoding
    inputs: NDArray[np.int16]
    shared: nn.Sequential
    states: PerState
    unit: float
    """The seconds that an output of 1 stands for."""
    error: float
    """The mean absolute error on validation prefixes, in seconds."""

    def point(self, moments: Moments) -> Floats:
        vectors, heads = Vectors(self.encoding.encode(moments), self.inputs), _heads(moments)
        outputs = for_all(lambda rows: self.states(self.shared(vectors[rows]), heads[rows]), len(moments))
        return (outputs.double() * self.unit).numpy()

    @torch.no_grad()
    def export(self) -> Aets:
        """sigmoid(x) is tanh(x / 2) / 2 + 1 / 2, and the halves go into the layers on either side."""
        *encoder, first = _folded(self.shared)
        hidden, output = (
            _after_sigmoid(*layer) for layer in self.states.layers(torch.arange(len(self.states.table)))
        )
        shared = (*(_layer(*layer, 1) for layer in encoder), _layer(*first, 0.5))
        shared[0].weights[0] = 0  # the row for padding and for rare values
        return Aets(self.encoding, self.inputs, shared, _layer(*hidden, 0.5), _layer(*output, self.unit))


def train_network(material: Material, settings: Settings) -> Network:
    events, held_out = events_of(material.fit), events_of(material.validation)
    held_out = held_out.take(slice(None, None, len(held_out) // _MOST_VALIDATION_ROWS + 1))
    encoding = learn_encoding(events.moments, material.states, material.process.timezone, settings.events)
    inputs = choose_inputs(encoding.encode(events.moments))
    unit = max(float(events.remaining.mean()), 1.0)

    def prefixes(examples: Examples) -> Prefixes:
        vectors = Vectors(encoding.encode(examples.moments), inputs)
        return Prefixes(vectors, _heads(examples.moments), torch.tensor(examples.remaining / unit).float())

    with repeatable(material.seed):
        shared, states, error = _train(
            prefixes(events), prefixes(held_out), material.states.head_count, settings
        )
    return Network(encoding, inputs, shared, states, unit, error * unit)


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """One thread adds in one order on every machine, and matrices this small gain nothing from more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def _train(
    fit: Prefixes, validation: Prefixes, heads: int, settings: Settings
) -> tuple[nn.Sequential, PerState, float]:
    encoder = stacked_encoder(fit.vectors, settings) if settings.auto_encoder else nn.Sequential()
    layers = perceptron(encoder(fit.vectors[torch.arange(1)]).shape[1], fit.remaining.median(), settings)
    if settings.transfer:
        pretrain(encoder, layers, fit, validation, settings)
        shared, states = encoder + nn.Sequential(layers[0], nn.Sigmoid()), PerState(layers[1:], heads)
        rate, most_steps = settings.learning_rate * GENTLY, settings.most_steps // 3
    else:  # for the ablation only: such a network cannot be exported
        shared, states = encoder, PerState(layers, heads)
        rate, most_steps = settings.learning_rate, settings.most_steps
    steps = steps_for(len(fit.vectors), settings.epochs, most_steps)
    return shared, states, fine_tune(states, fit.through(shared), validation.through(shared), rate, steps)


def _heads(moments: Moments) -> Tensor:
    return torch.from_numpy(moments["head"].astype(np.int64))


def _folded(layers: nn.Sequential) -> Iterator[tuple[Tensor, Tensor]]:
    """The weights and bias before each activation. Linear layers with none between them are one."""
    pending: tuple[Tensor, Tensor] | None = None
    for layer in layers:
        if isinstance(layer, nn.Linear):
            pending = (
                (pending[0] @ layer.weight.T, layer(pending[1])) if pending else (layer.weight.T, layer.bias)
            )
        elif pending:
            yield pending
            pending = None


def _after_sigmoid(weights: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
    return weights / 2, bias + weights.sum(-2) / 2


def _layer(weights: Tensor, bias: Tensor, scale: float) -> Layer:
    return Layer((weights * scale).contiguous().numpy(), (bias * scale).numpy())
