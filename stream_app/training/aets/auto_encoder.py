"""Two stacked sparse auto-encoders, each trained on the codes of the one before."""

import torch
from torch import Tensor, nn

from stream_app.training.aets.descent import Rows, descend, for_all, steps_for
from stream_app.training.aets.settings import Settings

_WIDTH = 64
_SPARSITY = 1e-3
_LEARNING_RATE = 5e-3
_SAMPLE = 4096


def stacked_encoder(vectors: Rows, settings: Settings) -> nn.Sequential:
    steps = steps_for(len(vectors), settings.epochs, settings.most_steps // 6)
    first = _encoder(vectors, _WIDTH, steps, binary=True)
    codes = for_all(lambda rows: first(vectors[rows]), len(vectors))
    return first + _encoder(codes, settings.code, steps, binary=False)


def _encoder(vectors: Rows, code: int, steps: int, binary: bool) -> nn.Sequential:
    sample = vectors[torch.randint(len(vectors), (_SAMPLE,))]
    size = sample.shape[1]
    condense, rebuild = nn.Linear(_WIDTH, code), nn.Linear(_WIDTH, size)
    encoder = nn.Sequential(nn.Linear(size, _WIDTH), nn.Tanh(), condense)
    decoder = nn.Sequential(nn.Linear(code, _WIDTH), nn.Tanh(), rebuild)
    if binary:  # the second one's inputs are not between 0 and 1, so its decoder has no sigmoid
        decoder.append(nn.Sigmoid())
        rebuild.bias.data = torch.logit(sample.mean(0), eps=1e-3)

    def loss(rows: Tensor) -> Tensor:
        original = vectors[rows]
        codes: Tensor = encoder(original)
        error = nn.functional.mse_loss(decoder(codes), original, reduction="sum")
        return (error + _SPARSITY * codes.abs().sum()) / len(rows)

    parameters = [*encoder.parameters(), *decoder.parameters()]
    for _ in descend([{"params": parameters, "lr": _LEARNING_RATE}], loss, len(vectors), steps):
        pass
    _standardise(condense, encoder(sample).detach())
    return encoder


def _standardise(layer: nn.Linear, outputs: Tensor) -> None:
    """Sparse codes are small, and the next layers learn slowly from small inputs."""
    spread = outputs.std(0).mean().clamp(min=1e-2)
    layer.weight.data /= spread
    layer.bias.data = (layer.bias.data - outputs.mean(0)) / spread
