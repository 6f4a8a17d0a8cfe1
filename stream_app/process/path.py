"""The activities that a case has completed, in a form that does not grow with the case."""

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from stream_app.process.limits import MAX_HORIZON

_63_BITS = 2**63 - 1
_ODD_MULTIPLIER = 0x5851F42D4C957F2D


def text_hash(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) >> 1


def mixed(digest: int, number: int) -> int:
    """A rolling hash. Compiled code runs it too: the mask makes its overflow agree with Python."""
    product = ((digest ^ number) * _ODD_MULTIPLIER) & _63_BITS
    return product ^ (product >> 29)


class Path(Struct, gc=False):
    """Enough to name the case's state under any abstraction and horizon."""

    recent: tuple[str, ...] = ()
    """The latest activities, oldest first."""
    counts: dict[str, int] = {}
    length: int = 0
    digest: int = 0
    """A rolling hash of the whole sequence."""
    node: str | None = None
    """The state in a hand-drawn transition system, which cannot be told from the rest."""

    def advance(self, activity: str) -> None:
        self.recent = (*self.recent[1 - MAX_HORIZON :], activity)
        self.counts[activity] = self.counts.get(activity, 0) + 1
        self.length += 1
        self.digest = mixed(self.digest, text_hash(activity))
