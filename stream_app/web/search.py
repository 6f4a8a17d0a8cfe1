"""Finding a page of cases by walking the ranking, a few milliseconds at a time."""

import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from heapq import merge
from itertools import islice

from stream_app.process.case import Case
from stream_app.store.case_index import CaseIndex, Place
from stream_app.web.query import Cursor, Query
from stream_app.web.summary import Summary
from stream_app.web.time_share import TimeShare

PATIENCE_SECONDS = 1.5
_CASES_A_TURN = 250


@dataclass
class Page:
    summary: Summary
    cases: list[Case] = field(default_factory=list)
    exact: Case | None = None
    """The case whose id is the search text, whatever the view and filters, and even if it is closed."""
    next: Cursor | None = None
    """A page may be short, or empty, and still have a next: a rare match can take several requests."""


class Search:
    """Call it within a turn. It takes further ones as needed, and answers within the last."""

    def __init__(self, index: CaseIndex, share: TimeShare) -> None:
        self._index, self._share = index, share

    async def page(self, query: Query) -> Page:
        with self._share.charged():
            page = Page(Summary.of(self._index.overview()))
            if query.text and not query.after:
                page.exact = self._index.case(query.text) or self._index.case(query.text.strip())
        give_up = time.monotonic() + PATIENCE_SECONDS
        passed, after = query.after or (0, None)
        places = self._index.walk(query.ranks, after)
        # One more than fits tells whether there is a next page.
        size = _CASES_A_TURN if query.is_filtered else query.limit + 1
        found: dict[str, Case] = {}
        while True:
            with self._share.charged():
                batch = list(islice(places, size))
                matches = query.select(self._index.load(batch), page.summary.now)
            found |= {case.id: case for case in matches}
            page.cases = list(found.values())[: query.limit]
            if len(found) > query.limit:
                batch = batch[: [place.case_id for place in batch].index(list(found)[query.limit])]
            elif len(batch) < size:
                return page
            passed, after = passed + len(batch), batch[-1] if batch else after
            if after and (len(found) > query.limit or page.exact or time.monotonic() > give_up):
                page.next = Cursor(passed, after)
                return page
            await self._share.next_turn()

    async def everything(self, query: Query) -> AsyncIterator[list[Case]]:
        """All that match, of the cases that were in the view at the start."""
        with self._share.charged():
            now = Summary.of(self._index.overview()).now
        places = await self._snapshot(query.ranks)
        while True:
            with self._share.charged():
                batch = list(islice(places, _CASES_A_TURN))
                matches = query.select(self._index.load(batch), now)
            yield matches
            if len(batch) < _CASES_A_TURN:
                return
            await self._share.next_turn()

    async def _snapshot(self, ranks: range) -> Iterator[Place]:
        """A partition a turn, since each may hold very many cases."""
        snapshots, taken = self._index.snapshots(ranks), list[Iterator[Place]]()
        while True:
            with self._share.charged():
                if (snapshot := next(snapshots, None)) is None:
                    return iter(merge(*taken))
            taken.append(snapshot)
            await self._share.next_turn()
