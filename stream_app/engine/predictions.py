"""Turning a batch's moments and forecasts into predictions, a column at a time."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.engine.fold import Subject
from stream_app.engine.messages import Prediction, Range
from stream_app.forecast.model import Forecast, Model
from stream_app.forecast.moments import EVENT, Moments
from stream_app.process.times import NO_TIME, SECOND


def predictions_for(
    subjects: list[Subject], moments: Moments, forecast: Forecast, model: Model
) -> list[Prediction]:
    as_of, closed_at = moments["as_of"], moments["closed_at"]
    closed = closed_at != NO_TIME
    remaining = forecast.remaining.astype(np.int64)
    name, version = model.process.name, model.version
    columns = zip(
        subjects,
        moments["seq"].tolist(),
        (moments["trigger"] == EVENT).tolist(),
        as_of.tolist(),
        _datetimes(as_of),
        closed.tolist(),
        ((as_of - moments["started"]) // SECOND).tolist(),
        map(Range, *remaining.T.tolist()),
        _datetimes(np.where(closed, closed_at, as_of + remaining[:, 1] * SECOND)),
        *_sla_columns(moments, forecast),
        _outcomes(forecast, model.vocabulary.classes),
        strict=False,
    )
    return [
        Prediction(
            f"{case.key}-{seq}-e{millis}" if on_event else f"{case.key}-{seq}-t{millis}",
            name,
            case.id,
            seq,
            "event" if on_event else "timer",
            time,
            activity,
            position.state,
            position.basis,
            is_closed,
            elapsed,
            left,
            end,
            deadline,
            breach,
            outcome,
            known_outcome,
            version,
        )
        for (
            (case, activity, position, known_outcome),
            seq,
            on_event,
            millis,
            time,
            is_closed,
            elapsed,
            left,
            end,
            deadline,
            breach,
            outcome,
        ) in columns
    ]


def _datetimes(millis: NDArray[np.int64]) -> Iterator[datetime]:
    return map(datetime.fromtimestamp, (millis / SECOND).tolist(), repeat(UTC))


def _sla_columns(moments: Moments, forecast: Forecast) -> tuple[Iterable[Any], Iterable[Any]]:
    if forecast.breach is None:
        return repeat(None), repeat(None)
    exempt = moments["deadline"] == NO_TIME
    deadlines: list[datetime | None] = list(_datetimes(np.where(exempt, 0, moments["deadline"])))
    probabilities = forecast.breach.tolist()
    for row in exempt.nonzero()[0].tolist():
        deadlines[row] = probabilities[row] = None
    return deadlines, probabilities


def _outcomes(forecast: Forecast, classes: tuple[str, ...]) -> Iterator[dict[str, float] | None]:
    if forecast.outcome is None:
        return repeat(None)
    return map(dict, map(zip, repeat(classes), forecast.outcome.tolist()))
