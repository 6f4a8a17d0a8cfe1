"""What can be chosen about an AETS, and what `--search` tries."""

from collections.abc import Iterator
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Settings:
    events: int = 2
    """The paper's m."""
    code: int = 32
    """The length of the condensed vector."""
    first_neurons: int = 32
    second_neurons: int = 16
    learning_rate: float = 1e-2
    epochs: int = 100
    most_steps: int = 6000
    """Of pre-training; the other stages take a share. A large log thus gets fewer epochs."""
    auto_encoder: bool = True
    transfer: bool = True
    tune_encoder: bool = True
    """Whether pre-training goes on training the encoder. In the paper it does not."""


RANGES: dict[str, tuple[float, ...]] = {
    "learning_rate": (1e-2, 1e-3, 1e-4),
    "code": (8, 16, 32, 64),
    "first_neurons": (8, 12, 16, 24, 32),
    "second_neurons": (8, 12, 16, 24, 32),
    "epochs": (80, 90, 100),
    "tune_encoder": (True, False),
}
"""All but the last are the paper's."""


def alternatives(settings: Settings, name: str) -> Iterator[Settings]:
    """The settings with each other value of one of them."""
    for value in RANGES[name]:
        if value != getattr(settings, name):
            yield replace(settings, **{name: value})  # type: ignore[arg-type]
