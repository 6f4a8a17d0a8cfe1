"""Adam over shuffled batches, which every stage of training uses."""

from collections.abc import Callable, Iterator
from math import ceil
from typing import Any, Protocol

import torch
from torch import Tensor

BATCH = 256
_CHECKS = 15
_WARM_UP = 0.05  # the share of the steps in which the learning rate rises; in the second half it falls
_ROWS_AT_ONCE = 2048


class Rows(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, rows: Tensor, /) -> Tensor: ...


def steps_for(rows: int, epochs: int, most: int) -> int:
    return min(epochs * ceil(rows / BATCH), most)


def descend(
    groups: list[dict[str, Any]], loss: Callable[[Tensor], Tensor], rows: int, steps: int
) -> Iterator[None]:
    """`loss` takes a batch of row numbers. Pauses at the start, then now and then, and at the end."""
    optimiser = torch.optim.AdamW(groups, weight_decay=0, fused=True)
    rates = [group["lr"] for group in groups]
    pauses = {steps * check**2 // _CHECKS**2 for check in range(1, _CHECKS + 1)}  # small logs peak early
    yield
    for step, batch in zip(range(steps), _batches(rows), strict=False):
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(1, (step + 1) / (_WARM_UP * steps), 2 * (1 - step / steps))
        optimiser.zero_grad()
        loss(batch).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        if step + 1 in pauses:
            yield


@torch.no_grad()
def for_all(compute: Callable[[Tensor], Tensor], rows: int) -> Tensor:
    return torch.cat([compute(batch) for batch in torch.split(torch.arange(rows), _ROWS_AT_ONCE)])


def _batches(rows: int) -> Iterator[Tensor]:
    while True:
        yield from torch.randperm(rows).tensor_split(ceil(rows / BATCH))
