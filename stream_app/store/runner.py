"""Running the engine over one partition's store, with a cache of its cases."""

from collections.abc import Iterator, Sequence

from stream_app.cases.casebook import Casebook
from stream_app.engine.engine import Engine
from stream_app.engine.records import Record
from stream_app.engine.step import Step
from stream_app.process.times import NO_TIME
from stream_app.store.case_store import CaseStore

MAX_DUE_CASES = 2_000
CACHED_CASES = 100_000


class Runner:
    """Commit each step before taking the next. After any error, make a new runner: the cache is suspect."""

    def __init__(self, engine: Engine, store: CaseStore, cache_size: int = CACHED_CASES) -> None:
        self._engine, self._store = engine, store
        self.cache_size = cache_size
        self._fold = engine.new_fold()
        self._swept = NO_TIME  # no stored case is due before this

    @property
    def cache(self) -> Casebook:
        return self._fold.cases

    def step(self, records: Sequence[Record]) -> Step:
        batch, cases = self._fold.batch(), self._fold.cases
        batch.add(records)
        clock = max(self._store.clock, batch.latest_tick)
        due = self._store.due(clock, MAX_DUE_CASES) if clock > self._swept else []
        batch.wake(due)
        if unread := cases.ids.unread:
            cases.load(self._store.load(unread))
            cases.ids.unread = []
        step = self._engine.step(cases, self._fold.take(batch, self._store.clock))
        step.more_due = len(due) == MAX_DUE_CASES
        return step

    def commit(self, step: Step) -> None:
        self._store.save(step)
        if not step.more_due:
            self._swept = step.clock
        # Starting afresh costs each busy case one more read, and spares every event the bookkeeping.
        cache, most = self.cache, self.cache_size
        if cache.outweighs(most) or (
            step.predictions and cache.outweighs(most // 10) and cache.is_mostly_closed
        ):
            self.empty_cache()

    def empty_cache(self) -> None:
        """Only between steps."""
        self._fold = self._engine.new_fold()

    def run(self, records: Sequence[Record]) -> Iterator[Step]:
        """Step and commit until nothing is due, for callers with nothing to do in between."""
        while True:
            step = self.step(records)
            self.commit(step)
            yield step
            if not step.more_due:
                return
            records = ()
