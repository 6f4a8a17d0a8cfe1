"""What the engine publishes. As JSON these are the values of the output topics."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct

from stream_app.forecast.model import AlertType
from stream_app.process.case import Basis, Status

_encoder = msgspec.json.Encoder()


class Range(Struct, gc=False):
    p10: int
    p50: int
    p90: int


class Prediction(Struct, gc=False):
    id: str
    process: str
    case_id: str
    seq: int
    trigger: Literal["event", "timer"]
    as_of: datetime
    activity: str
    state: str
    basis: Basis
    closed: bool
    elapsed_seconds: int
    remaining_seconds: Range
    expected_end: datetime
    deadline: datetime | None
    breach_probability: float | None
    outcome: dict[str, float] | None
    known_outcome: str | None
    model: str


class Alert(Struct, gc=False):
    id: str
    process: str
    case_id: str
    type: AlertType
    status: Status
    as_of: datetime
    deadline: datetime | None
    expected_end: datetime | None
    probability: float | None
    reasons: tuple[str, ...]
    model: str


def keys_and_values(alerts: Sequence[Alert]) -> tuple[list[bytes], list[bytes]]:
    return [alert.case_id.encode() for alert in alerts], list(map(_encoder.encode, alerts))


def json_lines(messages: Sequence[object]) -> bytes:
    return _encoder.encode_lines(messages)
