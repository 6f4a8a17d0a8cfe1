"""What one batch gives: outputs to publish, and changes to store."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from stream_app.engine.messages import Alert
from stream_app.engine.predictions import Predictions
from stream_app.engine.records import BadRecordError
from stream_app.forecast.moments import Moments
from stream_app.process.case import Case, Outlook, Standing

OTHER_STATES = "(other)"

Census = Counter[tuple[Standing, str]]
"""Open cases by standing and state. States without parameters of their own count as `OTHER_STATES`."""


class Score(NamedTuple):
    """How right we were about a case, known when it first closes."""

    error_seconds: float | None
    """The first forecast's p50 against the true end. None if the case never had one while open."""
    in_range: bool | None
    late: bool | None
    """None if no SLA applied."""
    warning: float | None
    """The share of the allowed time that was left at the first warning. None if there was none."""


@dataclass
class Step:
    clock: int
    moments: Moments
    """One for each prediction."""
    predictions: Predictions = field(default_factory=Predictions)
    alerts: list[Alert] = field(default_factory=list)
    rejected: list[tuple[int, BadRecordError]] = field(default_factory=list)
    """Positions among the batch's records."""
    scores: list[Score] = field(default_factory=list)
    changed: list[Case] = field(default_factory=list)
    """Each has a `due` and an `outlook`."""
    deleted: list[str] = field(default_factory=list)
    """None of these ids is in `changed`."""
    replaced: list[Outlook] = field(default_factory=list)
    """The outlooks that the changed and deleted cases had before."""
    more_due: bool = False
    """Once this step is stored, another is needed even if no record comes."""

    def census_change(self) -> Census:
        change = census(case.outlook for case in self.changed)
        change.subtract(census(self.replaced))
        return Counter({group: count for group, count in change.items() if count})


def census(outlooks: Iterable[Outlook | None]) -> Census:
    return Counter(
        [
            (outlook.standing, outlook.state if outlook.basis == "state" else OTHER_STATES)
            for outlook in outlooks
            if outlook and outlook.standing != "closed"
        ]
    )
