"""Running the engine over one partition's store, with a cache of its cases."""

from collections.abc import Iterator, Sequence
from itertools import islice

from stream_app.engine.engine import Engine
from stream_app.engine.records import Record, Tick
from stream_app.engine.step import Step
from stream_app.forecast.profile import Profile
from stream_app.process.times import NO_TIME
from stream_app.store.case_store import CaseStore

MAX_DUE_CASES = 2_000
CACHED_CASES = 50_000


class Runner:
    """Commit each step before taking the next. After any error, make a new runner: the cache is suspect."""

    def __init__(self, engine: Engine, store: CaseStore, cache_size: int = CACHED_CASES) -> None:
        self._engine, self._store = engine, store
        self.cache_size = cache_size
        self.cache: dict[str, Profile] = {}
        self._swept = NO_TIME  # no stored case is due before this

    def step(self, records: Sequence[Record]) -> Step:
        clock = max([self._store.clock, *[record.time for record in records if isinstance(record, Tick)]])
        due = self._store.due(clock, MAX_DUE_CASES) if clock > self._swept else []
        named = {record.case_id for record in records if not isinstance(record, Tick)}
        if missing := named.union(due).difference(self.cache):
            profile = self._engine.tracker.profiler.profile
            self.cache.update({case.id: profile(case) for case in self._store.load(list(missing))})
        step = self._engine.step(records, self.cache, self._store.clock, due)
        step.more_due = len(due) == MAX_DUE_CASES
        return step

    def commit(self, step: Step) -> None:
        self._store.save(step)
        if not step.more_due:
            self._swept = step.clock
        if (excess := len(self.cache) - self.cache_size) > 0:
            # The oldest go, with some room to spare: removing from a dict's front is best done in bulk.
            for case_id in list(islice(self.cache, excess + self.cache_size // 8)):
                del self.cache[case_id]

    def run(self, records: Sequence[Record]) -> Iterator[Step]:
        """Step and commit until nothing is due, for callers with nothing to do in between."""
        while True:
            step = self.step(records)
            self.commit(step)
            yield step
            if not step.more_due:
                return
            records = ()
