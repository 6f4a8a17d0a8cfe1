"""The worklist as CSV that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from stream_app.forecast.model import Model
from stream_app.web.case_view import CaseView

_COLUMNS = (
    "case_id",
    "standing",
    "breach_probability",
    "deadline",
    "earliest_end",
    "expected_end",
    "latest_end",
    "activity",
    "state",
    "started",
    "last_event",
    "as_of",
)
# Where a formula could begin: also after a semicolon, tab or line break, at which some spreadsheets split.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])|^(?=[\t\r\n])""")


class Export:
    def __init__(self, model: Model) -> None:
        self._zone = model.process.zone
        self._classes = model.vocabulary.classes
        self._attributes = list(model.process.carried)

    def header(self) -> bytes:
        """With a byte-order mark, without which Excel does not read UTF-8."""
        outcomes = [f"outcome:{name}" for name in self._classes]
        attributes = [f"attribute:{name}" for name in self._attributes]
        return self._lines([[*_COLUMNS, "reasons", *outcomes, *attributes]]).encode("utf-8-sig")

    def rows(self, cases: Iterable[CaseView]) -> bytes:
        return self._lines(map(self._row, cases)).encode()

    def _row(self, case: CaseView) -> list[object]:
        return [
            *(getattr(case, column) for column in _COLUMNS),
            " | ".join(case.reasons),
            *map((case.outcome or {}).get, self._classes),
            *map(case.attributes.get, self._attributes),
        ]

    def _lines(self, rows: Iterable[Sequence[object]]) -> str:
        text = io.StringIO()
        csv.writer(text).writerows(map(self._cell, row) for row in rows)
        return text.getvalue()

    def _cell(self, value: object) -> object:
        if isinstance(value, datetime):
            return value.astimezone(self._zone).replace(tzinfo=None).isoformat(" ", "seconds")
        return _FORMULA.sub("'", value) if isinstance(value, str) else value
