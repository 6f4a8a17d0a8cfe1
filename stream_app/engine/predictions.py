"""A batch's predictions. They are written straight to JSON, and become objects only when looked at."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from stream_app.cases.casebook import Casebook
from stream_app.cases.layout import in_parts
from stream_app.cases.symbols import FALSE, FIRST_BASIS, TIMER_WORD
from stream_app.compiled.kernels import FloatMatrix, Floats, IntegerMatrix, kernel
from stream_app.compiled.rows import Table
from stream_app.engine.fold import Folded
from stream_app.engine.lines import Lines
from stream_app.engine.messages import Prediction
from stream_app.engine.notes import FixedParts, Subject, fixed_parts
from stream_app.engine.template import HEX, INTEGER, LETTER, PROBABILITY, TEXT, TIME, Template
from stream_app.forecast.model import Forecast, Model
from stream_app.forecast.moments import EVENT
from stream_app.process.times import NO_TIME, SECOND

NO_CHANCES, NO_RISKS = np.zeros((0, 0)), np.zeros(0)
"""Stand for the parts of a forecast that the process does not have."""

_encode = msgspec.json.Encoder().encode
_decoder = msgspec.json.Decoder(Prediction)
_NONE = np.zeros(0, np.int64)
_NO_VALUES = Lines(b"", _NONE)
_EVENT_LETTER, _TIMER_LETTER = b"et"


class Predictions:
    def __init__(
        self, values: Lines = _NO_VALUES, case_ids: NDArray[np.int64] = _NONE, texts: Sequence[Any] = ()
    ) -> None:
        self.values, self.lines = values, values.text
        self._case_ids, self._texts = case_ids, texts

    @property
    def case_ids(self) -> list[str]:
        return list(map(self._texts.__getitem__, self._case_ids.tolist()))

    @property
    def keys(self) -> list[bytes]:
        return list(map(str.encode, self.case_ids))

    def take(self, rows: NDArray[np.int64]) -> list[Prediction]:
        return list(map(_decoder.decode, self.values.take(rows)))

    def rows_of(self, case_id: str) -> list[int]:
        return [row for row, found in enumerate(self.case_ids) if found == case_id]

    def __len__(self) -> int:
        return len(self._case_ids)

    def __iter__(self) -> Iterator[Prediction]:
        return iter(_decoder.decode_lines(self.lines))

    def __getitem__(self, row: int) -> Prediction:
        return _decoder.decode(self.values[row])


class PredictionWriter:
    def __init__(self, model: Model) -> None:
        chances = b",".join(_encode(name) + b":" + PROBABILITY for name in model.vocabulary.classes)
        members = {
            "id": b'"%b-%b-%b%b"' % (HEX, INTEGER, LETTER, INTEGER),
            "process": _encode(model.process.name),
            "case_id": TEXT,
            "seq": INTEGER,
            "trigger": TEXT,
            "as_of": TIME,
            "activity": TEXT,
            "state": TEXT,
            "basis": TEXT,
            "closed": TEXT,
            "elapsed_seconds": INTEGER,
            "remaining_seconds": b'{"p10":%b,"p50":%b,"p90":%b}' % (INTEGER, INTEGER, INTEGER),
            "expected_end": TIME,
            "deadline": TIME,
            "breach_probability": PROBABILITY,
            "known_outcome": TEXT,
            "outcome": b"{%b}" % chances if model.outcome else b"null",
            "model": _encode(model.version),
        }
        self._template = Template(
            b"{%b}" % b",".join(b'"%b":%b' % (k.encode(), v) for k, v in members.items())
        )

    def write(self, cases: Casebook, folded: Folded, forecast: Forecast) -> Predictions:
        table = np.empty((len(folded.subjects), self._template.blank_count), np.int64)
        breach = NO_RISKS if forecast.breach is None else forecast.breach
        chances = NO_CHANCES if forecast.outcome is None else forecast.outcome
        _tabulate(
            folded.subjects, fixed_parts(folded.moments.rows), forecast.remaining, breach, chances, table
        )
        return Predictions(self._template.fill(table, cases.book()), folded.subjects["case_id"], cases.texts)


@kernel
def _tabulate(
    subjects: Table[Subject],
    moments: FixedParts,
    remaining: FloatMatrix,
    breach: Floats,
    chances: FloatMatrix,
    table: IntegerMatrix,
) -> None:
    """What goes in the template's blanks, in their order."""
    for row in range(len(subjects)):
        subject, moment = subjects[row], moments[row]
        on_event, closed, seq = moment.trigger == EVENT, moment.closed_at != NO_TIME, np.int64(moment.seq)
        p10, p50, p90 = int(remaining[row, 0]), int(remaining[row, 1]), int(remaining[row, 2])
        own_id = (moment.key, seq, _EVENT_LETTER if on_event else _TIMER_LETTER, moment.as_of)
        about = (subject.case_id, seq, TIMER_WORD + on_event, moment.as_of)
        place = (subject.activity, subject.state, FIRST_BASIS + subject.basis, FALSE + closed)
        seconds = ((moment.as_of - moment.started) // SECOND, p10, p50, p90)
        risk = -1 if moment.deadline == NO_TIME else in_parts(breach[row])
        end = moment.closed_at if closed else moment.as_of + p50 * SECOND
        filled = own_id + about + place + seconds + (end, moment.deadline, risk, subject.known_outcome)
        for column in range(len(filled)):
            table[row, column] = filled[column]
        for code in range(chances.shape[1]):
            table[row, len(filled) + code] = in_parts(chances[row, code])
