"""What one batch gives: outputs to publish, and changes to store."""

from dataclasses import dataclass, field
from typing import Any

from stream_app.engine.changes import Census, Changes, census_change
from stream_app.engine.messages import Alert
from stream_app.engine.predictions import Predictions
from stream_app.engine.records import BadRecordError
from stream_app.engine.scores import Score
from stream_app.forecast.moments import Moments


@dataclass
class Step:
    clock: int
    moments: Moments
    """One for each prediction."""
    rejected: list[tuple[int, BadRecordError]]
    """Positions among the batch's records."""
    texts: list[Any]
    """What its symbols stand for."""
    predictions: Predictions = field(default_factory=Predictions)
    alerts: list[Alert] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    changed: Changes = field(default_factory=Changes)
    deleted: list[str] = field(default_factory=list)
    """None of these ids is in `changed`."""
    deleted_from: list[int] = field(default_factory=list)
    """The census groups that deleted cases were in."""
    more_due: bool = False
    """Once this step is stored, another is needed even if no record comes."""

    def census_change(self) -> Census:
        rows = self.changed.rows
        return census_change(rows["joined"].tolist(), rows["left"].tolist() + self.deleted_from, self.texts)
