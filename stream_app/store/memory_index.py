"""The worklist's view of a memory store. It sorts for each request, which suits a demo's few cases."""

from collections.abc import Iterator, Sequence

from stream_app.cases.reading import read_case, read_cases
from stream_app.engine.changes import census
from stream_app.process.case import Case
from stream_app.store.case_index import Overview, Place
from stream_app.store.memory import MemoryStore
from stream_app.store.ranking import rank


class MemoryIndex:
    def __init__(self, store: MemoryStore) -> None:
        self._store = store

    def overview(self) -> Overview:
        return Overview(census(case.outlook for case in self._cases()), [self._store.clock], "replay")

    def case(self, case_id: str) -> Case | None:
        return next(map(read_case, self._store.load([case_id])), None)

    def walk(self, ranks: range, after: Place | None = None) -> Iterator[Place]:
        places = sorted(Place(rank(case), case.id) for case in self._cases())
        return (place for place in places if place.rank in ranks and (after is None or place > after))

    def snapshots(self, ranks: range) -> Iterator[Iterator[Place]]:
        yield self.walk(ranks)

    def load(self, places: Sequence[Place]) -> list[Case]:
        return read_cases(self._store.load([place.case_id for place in places]))

    def _cases(self) -> list[Case]:
        return read_cases(list(self._store.cases.values()))
