"""A batch's predictions. They are written straight to JSON, and become objects only when looked at."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import overload

import msgspec
import numpy as np

from stream_app.engine.messages import Prediction, Subject
from stream_app.engine.template import HEX, INTEGER, PROBABILITY, TEXT, TIME, Template
from stream_app.forecast.model import Forecast, Model
from stream_app.forecast.moments import EVENT, Moments
from stream_app.process.times import NO_TIME, SECOND

_encoder = msgspec.json.Encoder()
_decoder = msgspec.json.Decoder(Prediction)

# Texts that every batch has, ahead of its subjects. Each pair is indexed by a Boolean.
_WORDS = b'"timer"\n"event"\n"t"\n"e"\n"false"\n"true"\n'
_TRIGGER, _TRIGGER_INITIAL, _BOOLEAN, _FIRST_SUBJECT = 0, 2, 4, 6


class Predictions(Sequence[Prediction]):
    def __init__(self, subjects: Sequence[Subject] = (), lines: bytes = b"") -> None:
        self._subjects = subjects
        self.lines = lines
        """As JSON Lines."""

    @property
    def keys(self) -> list[bytes]:
        return [subject.case_id.encode() for subject in self._subjects]

    @cached_property
    def values(self) -> list[bytes]:
        return self.lines.split(b"\n")[:-1]

    def rows_of(self, case_id: str) -> list[int]:
        return [row for row, subject in enumerate(self._subjects) if subject.case_id == case_id]

    def __len__(self) -> int:
        return len(self._subjects)

    def __iter__(self) -> Iterator[Prediction]:
        return iter(_decoder.decode_lines(self.lines))

    @overload
    def __getitem__(self, row: int) -> Prediction: ...
    @overload
    def __getitem__(self, row: slice) -> list[Prediction]: ...
    def __getitem__(self, row: int | slice) -> Prediction | list[Prediction]:
        return list(self)[row] if isinstance(row, slice) else _decoder.decode(self.values[row])


class PredictionWriter:
    def __init__(self, model: Model) -> None:
        chances = b",".join(_encoder.encode(name) + b":" + PROBABILITY for name in model.vocabulary.classes)
        members = {
            "id": b'"%b-%b-%b%b"' % (HEX, INTEGER, TEXT, INTEGER),
            "process": _encoder.encode(model.process.name) + b"," + TEXT,  # the subject's members follow
            "seq": INTEGER,
            "trigger": b'"%b"' % TEXT,
            "as_of": TIME,
            "closed": TEXT,
            "elapsed_seconds": INTEGER,
            "remaining_seconds": b'{"p10":%b,"p50":%b,"p90":%b}' % (INTEGER, INTEGER, INTEGER),
            "expected_end": TIME,
            "deadline": TIME,
            "breach_probability": PROBABILITY,
            "outcome": b"{%b}" % chances if model.outcome else b"null",
            "model": _encoder.encode(model.version),
        }
        self._template = Template(
            b"{%b}" % b",".join(b'"%b":%b' % (k.encode(), v) for k, v in members.items())
        )

    def write(self, subjects: list[Subject], moments: Moments, forecast: Forecast) -> Predictions:
        as_of, seq, closed_at, deadline = (
            moments[name] for name in ("as_of", "seq", "closed_at", "deadline")
        )
        on_event, closed = moments["trigger"] == EVENT, closed_at != NO_TIME
        p10, p50, p90 = forecast.remaining.T.astype(np.int64)
        breach = -1 if forecast.breach is None else np.rint(forecast.breach * 10_000)
        columns = [
            *(moments["key"], seq, _TRIGGER_INITIAL + on_event, as_of),
            np.arange(_FIRST_SUBJECT, _FIRST_SUBJECT + len(subjects)),
            *(seq, _TRIGGER + on_event, as_of, _BOOLEAN + closed, (as_of - moments["started"]) // SECOND),
            *(p10, p50, p90, np.where(closed, closed_at, as_of + p50 * SECOND)),
            *(deadline, np.where(deadline == NO_TIME, -1, breach)),
            *(() if forecast.outcome is None else np.rint(forecast.outcome.T * 10_000)),
        ]
        texts = bytearray(_WORDS) + _encoder.encode_lines(subjects)
        return Predictions(subjects, self._template.fill(np.array(columns, dtype=np.int64), texts))
