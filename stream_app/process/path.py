"""The activities that a case has completed, in a form that does not grow with the case."""

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from stream_app.process.limits import MAX_HORIZON


class Path(Struct, array_like=True, gc=False):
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
        self.digest = xxh3_64_intdigest(activity.encode(), self.digest)
