"""An LSTM that reads a case event by event, each encoded as for AETS, and gives the remaining time."""

from copy import deepcopy
from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from stream_app.training.aets.network import repeatable
from stream_app.training.aets.vectors import Vectors, choose_inputs, learn_encoding
from stream_app.training.examples import Examples
from stream_app.training.material import Material

UNITS, STEPS, EVENTS_PER_BATCH = 64, 2_000, 384
_CHECK_EVERY = 100
_MOST_VALIDATION_ROWS = 10_000


class Cases:
    """Batches of whole cases of about one length."""

    def __init__(self, examples: Examples, vectors: Vectors, unit: float) -> None:
        self.vectors, self.remaining = vectors, torch.tensor(examples.remaining / unit).float()
        cases = list(
            torch.arange(len(examples)).tensor_split((np.flatnonzero(np.diff(examples.case)) + 1).tolist())
        )
        cases = sorted((cases[number] for number in torch.randperm(len(cases)).tolist()), key=len)
        batch = np.cumsum([len(case) for case in cases]) // EVENTS_PER_BATCH
        starts = [0, *(np.flatnonzero(np.diff(batch)) + 1), len(cases)]
        self.batches = [pad_sequence(cases[a:b], padding_value=-1) for a, b in pairwise(starts)]


class Network(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.embed, self.memory, self.output = (
            nn.Linear(inputs, UNITS),
            nn.LSTM(UNITS, UNITS),
            nn.Linear(UNITS, 1),
        )

    def forward(self, cases: Cases, batch: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The batch's rows and their predictions."""
        rows = batch.flatten()
        vectors = cases.vectors.thinned(rows) if torch.is_grad_enabled() else cases.vectors[rows]
        memories, _ = self.memory(self.embed(vectors).unflatten(0, batch.shape))
        return rows[rows >= 0], self.output(memories).flatten()[rows >= 0]

    @torch.no_grad()
    def predict(self, cases: Cases) -> torch.Tensor:
        predicted = torch.zeros(len(cases.vectors))
        for batch in cases.batches:
            rows, outputs = self(cases, batch)
            predicted[rows] = outputs
        return predicted


def predict_with_lstm(material: Material, test: Examples) -> np.ndarray:
    encoding = learn_encoding(material.fit.moments, material.states, material.process.timezone, events=1)
    inputs, unit = choose_inputs(encoding.encode(material.fit.moments)), material.fit.remaining.mean()
    with repeatable(material.seed):
        fit, validation, asked = (
            Cases(examples, Vectors(encoding.encode(examples.moments), inputs), unit)
            for examples in (material.fit, _some_cases(material.validation), test)
        )
        return _trained(fit, validation).predict(asked).double().numpy() * unit


def _some_cases(examples: Examples) -> Examples:
    return examples.take(examples.case % (len(examples) // _MOST_VALIDATION_ROWS + 1) == 0)


def _trained(fit: Cases, validation: Cases) -> Network:
    network = Network(fit.vectors.shape[1])
    optimiser = torch.optim.Adam(network.parameters(), 5e-3, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(1, 2 * (1 - step / STEPS)))
    least, best = torch.inf, network
    for step, number in enumerate(torch.randint(len(fit.batches), (STEPS,)).tolist(), 1):
        rows, predicted = network(fit, fit.batches[number])
        optimiser.zero_grad()
        nn.functional.l1_loss(predicted, fit.remaining[rows]).backward()
        optimiser.step()
        schedule.step()
        if step % _CHECK_EVERY == 0:
            error = nn.functional.l1_loss(network.predict(validation), validation.remaining)
            if error < least:
                least, best = error, deepcopy(network)
    return best
