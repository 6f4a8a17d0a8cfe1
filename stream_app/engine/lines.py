"""Many messages in one piece of memory."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Lines(Sequence[bytes]):
    """JSON Lines. Each is cut out only when it is wanted, while it is still in the processor's cache."""

    def __init__(self, text: bytes, bounds: NDArray[np.int64]) -> None:
        self.text, self._starts, self._stops = text, bounds[:-1], bounds[1:] - 1

    def take(self, rows: NDArray[np.int64] | slice) -> Iterator[bytes]:
        return map(self.text.__getitem__, map(slice, self._starts[rows].tolist(), self._stops[rows].tolist()))

    def __len__(self) -> int:
        return len(self._starts)

    def __iter__(self) -> Iterator[bytes]:
        return self.take(slice(None))

    def __getitem__(self, row: Any) -> Any:
        return (
            list(self.take(row))
            if isinstance(row, slice)
            else self.text[self._starts[row] : self._stops[row]]
        )
