"""Traps at the commit steps. The first worker to reach one that is set sends itself the trap's signal."""

import os
from pathlib import Path
from signal import Signals
from typing import Literal

Place = Literal[
    "after step 1",
    "after step 2",
    "after step 3",
    "within step 4",
    "after step 4",
    "after step 5",
    "after step 6",
]


class Traps:
    """A trap is a file. A worker claims it by renaming it, which only one can do."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.folder = folder

    def set(self, place: Place, signal: Signals) -> None:
        draft = self.folder / "draft"
        draft.write_text(signal.name)
        draft.rename(self.folder / place)

    def claim(self, place: Place) -> Signals | None:
        trap = self.folder / place
        try:
            signal = Signals[trap.read_text()]
            trap.rename(self.folder / f"sprung.{os.getpid()}")
        except FileNotFoundError:
            return None
        return signal

    def victim(self) -> int | None:
        """The process that claimed the trap. It is told once."""
        for sprung in self.folder.glob("sprung.*"):
            sprung.unlink()
            return int(sprung.suffix[1:])
        return None
