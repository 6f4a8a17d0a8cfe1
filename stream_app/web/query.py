"""What a reader asks of the worklist. The page, the API and the export take the same parameters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from stream_app.engine.changes import OTHER_STATES
from stream_app.errors import InputError, nearest
from stream_app.process.case import Case, Standing
from stream_app.process.definition import Process
from stream_app.process.event import tidy_name, tidy_value
from stream_app.process.times import parse_duration
from stream_app.store.case_index import Place
from stream_app.store.ranking import ranks_of

VIEWS: dict[str, tuple[Standing, ...]] = {
    "savable": ("at_risk", "on_track"),
    "at_risk": ("at_risk",),
    "on_track": ("on_track",),
    "breached": ("breached",),
    "all": ("at_risk", "on_track", "breached"),
}
PARAMETERS = ("view", "q", "state", "where", "due_within", "limit", "after")
PAGE_SIZE, LARGEST_PAGE = 50, 1_000
_CURSOR = re.compile(r"([0-9]{1,12}):([0-9]{1,15}):(.+)", re.DOTALL)


class Cursor(NamedTuple):
    """The end of the previous page. Cases that leave the list meanwhile do not shift the next one."""

    passed: int
    place: Place

    def __str__(self) -> str:
        return f"{self.passed}:{self.place.rank}:{self.place.case_id}"


@dataclass(frozen=True)
class Query:
    view: str = "savable"
    text: str = ""
    state: str = ""
    where: tuple[tuple[str, str], ...] = ()
    due_within: int | None = None
    limit: int = PAGE_SIZE
    after: Cursor | None = None

    @classmethod
    def parse(cls, parameters: Iterable[tuple[str, str]], process: Process) -> Self:
        pairs = [(name, value) for name, value in parameters if value]
        given = dict(pairs)
        if unknown := [name for name in given if name not in PARAMETERS]:
            raise InputError(f"unknown parameter {unknown[0]!r:.80}; {nearest(unknown[0], PARAMETERS)}")
        if (view := given.get("view", cls.view)) not in VIEWS:
            raise InputError(f"view: found {view!r:.80}; {nearest(view, VIEWS)}")
        return cls(
            view,
            given.get("q", ""),
            given.get("state", ""),
            tuple(_condition(value, process) for name, value in pairs if name == "where"),
            _duration(given["due_within"]) if "due_within" in given else None,
            _limit(given["limit"]) if "limit" in given else PAGE_SIZE,
            _cursor(given["after"]) if "after" in given else None,
        )

    @property
    def ranks(self) -> range:
        return ranks_of(*VIEWS[self.view])

    @property
    def is_filtered(self) -> bool:
        return bool(self.text or self.state or self.where or self.due_within is not None)

    def select(self, cases: list[Case], now: int) -> list[Case]:
        standings, words = VIEWS[self.view], tidy_name(self.text).casefold().split()
        latest = None if self.due_within is None else now + self.due_within
        return [
            case
            for case in cases
            if (outlook := case.outlook)
            and outlook.standing in standings
            and self.state in ("", outlook.state, "" if outlook.basis == "state" else OTHER_STATES)
            and (latest is None or (outlook.deadline is not None and outlook.deadline <= latest))
            and (not self.where or all(case.attributes.get(name) == value for name, value in self.where))
            and (not words or all(map(_searchable(case).__contains__, words)))
        ]


def _searchable(case: Case) -> str:
    values = [value for value in case.attributes.values() if isinstance(value, str)]
    return " ".join([case.id, case.activity, *values]).casefold()


def _condition(text: str, process: Process) -> tuple[str, str]:
    names = [name for name, kind in process.carried.items() if kind == "text"]
    # Names and values may both hold "=", so the name is recognised rather than split off.
    if name := max((name for name in names if text.startswith(f"{name}=")), key=len, default=None):
        return name, tidy_value(text[len(name) + 1 :])
    raise InputError(f"where: expected NAME=VALUE with a name from {names}, found {text!r:.80}")


def _duration(text: str) -> int:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise InputError(f"due_within: {error}, found {text!r:.80}") from None


def _limit(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,4}", text) or not 1 <= int(text) <= LARGEST_PAGE:
        raise InputError(f"limit: expected a number from 1 to {LARGEST_PAGE}, found {text!r:.80}")
    return int(text)


def _cursor(text: str) -> Cursor:
    if not (match := _CURSOR.fullmatch(text)):
        raise InputError(f"after: expected the `next` of an earlier answer, found {text!r:.80}")
    return Cursor(int(match[1]), Place(int(match[2]), match[3]))
