"""The worklist's view of a memory store. It sorts for each request, which suits a demo's few cases."""

from collections.abc import Iterator, Sequence

from stream_app.engine.step import census
from stream_app.process.case import Case
from stream_app.store.case_index import Overview, Place
from stream_app.store.memory import MemoryStore
from stream_app.store.ranking import rank


class MemoryIndex:
    def __init__(self, store: MemoryStore) -> None:
        self._store = store

    def overview(self) -> Overview:
        return Overview(
            census(case.outlook for case in self._store.cases.values()), [self._store.clock], "replay"
        )

    def case(self, case_id: str) -> Case | None:
        return self._store.cases.get(case_id)

    def walk(self, ranks: range, after: Place | None = None) -> Iterator[Place]:
        return (place for place in self.snapshot(ranks) if after is None or place > after)

    def snapshot(self, ranks: range) -> Iterator[Place]:
        ranked = ((rank(case), case.id) for case in self._store.cases.values())
        return iter(sorted(Place(at, case_id) for at, case_id in ranked if at is not None and at in ranks))

    def load(self, places: Sequence[Place]) -> list[Case]:
        return self._store.load([place.case_id for place in places])
