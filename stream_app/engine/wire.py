"""Reading the JSON of the events topic. Replays and training read their events through here too."""

import re
from collections.abc import Mapping
from datetime import datetime
from itertools import accumulate
from typing import Annotated, Any, cast
from urllib.parse import quote

import msgspec
from msgspec import Meta

from stream_app.engine.records import BadRecordError
from stream_app.process import limits
from stream_app.process.definition import AttributeKind, Process
from stream_app.process.event import COMPLETE, LIFECYCLE_SPELLINGS, Event
from stream_app.process.times import EARLIEST, HOUR, LATEST, SECOND, rfc3339, to_millis

_Name = Annotated[str, Meta(min_length=1, max_length=limits.MAX_NAME_LENGTH)]
_Identifier = _Name | Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]  # larger ones are coerced to text
_Time = datetime | float
_ATTRIBUTE_TYPES: dict[AttributeKind, Any] = {
    "text": Annotated[str, Meta(min_length=1, max_length=limits.MAX_ATTRIBUTE_LENGTH)],
    "number": Annotated[float, Meta(ge=-limits.MAX_NUMBER, le=limits.MAX_NUMBER)],
    "time": _Time,
}
_FIELD_KINDS: dict[str, AttributeKind] = {
    "case_id": "text",
    "activity": "text",
    "event_id": "text",
    "timestamp": "time",
}
# As seconds this is the year 5138, and as milliseconds 1973.
_EPOCH_MILLIS_FROM = 1e11
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_ESCAPED = re.compile(r'["\\\x00-\x1f]')
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


class EventReader:
    def __init__(self, process: Process) -> None:
        self._zone = process.zone
        self._kinds = process.carried
        # Users' names need not be identifiers.
        names = {f"attribute_{number}": name for number, name in enumerate(self._kinds)}
        self._times = {field: name for field, name in names.items() if self._kinds[name] == "time"}
        typed: list[Any] = [
            (f, _ATTRIBUTE_TYPES[self._kinds[name]] | None, None) for f, name in names.items()
        ]
        # msgspec cannot match a name that JSON escapes, so such a process takes the slow way.
        self._aliases = {name: quote(name) for name in self._kinds if _ESCAPED.search(name)}
        keys = {field: self._aliases.get(name, name) for field, name in names.items()}
        attributes: Any = msgspec.defstruct("Attributes", typed, rename=keys, gc=False)
        fields: list[Any] = [
            ("case_id", _Identifier),
            ("activity", _Identifier),
            ("timestamp", _Time),
            ("lifecycle", str | None, COMPLETE),
            ("attributes", attributes | None, None),
            ("event_id", _Identifier | None, None),
            ("case_end", bool | None, False),
        ]
        self._schema = msgspec.defstruct("WireEvent", fields, gc=False)
        self._decode = self._decode_slowly if self._aliases else msgspec.json.Decoder(self._schema).decode

    def read(self, value: bytes | None, received: int = LATEST) -> Event:
        """`received` is when the record reached Kafka. Raises `BadRecordError`."""
        if not value or len(value) > 2 * limits.MAX_NESTING:
            _check_size(value)
        try:
            wire: Any = self._decode(value or b"")
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            wire = self._decode_slowly(value)
        return self._event(wire, received)

    def from_fields(self, fields: object, received: int = LATEST) -> Event:
        """The same for a value that is already parsed."""
        return self._event(self._convert(fields), received)

    def time(self, value: object) -> int:
        """A time in any form that an event's may have."""
        return self._millis(cast(_Time, _coerce("time", value, "time")), "time")

    def _decode_slowly(self, value: bytes | None) -> Any:
        return self._convert(parse_json(value))

    def _event(self, wire: Any, received: int) -> Event:
        time = wire.timestamp
        timestamp = round(time.timestamp() * SECOND) if type(time) is datetime and time.tzinfo else LATEST
        if not EARLIEST <= timestamp < LATEST:
            timestamp = self._millis(time, "timestamp")
        if timestamp > received + HOUR:
            detail = (
                f"timestamp {rfc3339(timestamp)} is over an hour after its arrival at {rfc3339(received)}"
            )
            raise BadRecordError("future_time", detail)
        if self._times and wire.attributes:
            for field, name in self._times.items():
                if (time := getattr(wire.attributes, field)) is not None:
                    setattr(wire.attributes, field, self._millis(time, name))
        return Event(
            str(wire.case_id),
            str(wire.activity),
            timestamp,
            LIFECYCLE_SPELLINGS.get(wire.lifecycle) or _lifecycle(wire.lifecycle),
            wire.attributes,
            None if wire.event_id is None else str(wire.event_id),
            wire.case_end is True,
        )

    def _millis(self, time: datetime | float, field: str) -> int:
        if isinstance(time, datetime):
            millis: float = to_millis(time if time.tzinfo else time.replace(tzinfo=self._zone))
        else:
            millis = time if abs(time) >= _EPOCH_MILLIS_FROM else time * SECOND
        if not EARLIEST <= millis < LATEST:
            raise BadRecordError("bad_time", f"{field}: expected a time from 1900 to 2199, found {time}")
        return round(millis)

    def _convert(self, fields: object) -> Any:
        """Accept a number where text was expected and the reverse, and say what else is wrong."""
        if isinstance(fields, Mapping):
            fields = _coerced(fields, _FIELD_KINDS)
            if isinstance(fields.get("attributes"), Mapping):
                given = _coerced(fields["attributes"], self._kinds).items()
                fields["attributes"] = {self._aliases.get(name, name): value for name, value in given}
        try:
            return msgspec.convert(fields, self._schema, strict=False)
        except msgspec.ValidationError as error:
            missing = "missing required field" in str(error)
            raise BadRecordError("missing_field" if missing else "bad_field", str(error)) from None


def parse_json(value: bytes | None) -> Any:
    _check_size(value)
    try:
        return msgspec.json.decode(value or b"")
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadRecordError("not_json", str(error)) from None


def _check_size(value: bytes | None) -> None:
    if not value:
        raise BadRecordError("empty", "expected a JSON object, found an empty value")
    if len(value) > limits.MAX_RECORD_BYTES:
        raise BadRecordError(
            "too_large", f"expected at most {limits.MAX_RECORD_BYTES} bytes, found {len(value)}"
        )
    if value.count(b"{") + value.count(b"[") > limits.MAX_NESTING:
        brackets = _JSON_STRING.sub(b"", value).translate(None, _NOT_BRACKETS)
        if (
            max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets), default=0)
            > limits.MAX_NESTING
        ):
            raise BadRecordError("too_deep", f"expected at most {limits.MAX_NESTING} levels of nesting")


def _lifecycle(spelling: str | None) -> str:
    if lifecycle := LIFECYCLE_SPELLINGS.get((spelling or COMPLETE).lower()):
        return lifecycle
    raise BadRecordError("bad_lifecycle", f"lifecycle: expected an XES transition, found {spelling!r:.80}")


def _coerced(fields: Mapping[str, Any], kinds: dict[str, AttributeKind]) -> dict[str, Any]:
    given = ((name, value) for name, value in fields.items() if value is not None and value != "")
    return {name: _coerce(name, value, kinds.get(name)) for name, value in given}


def _coerce(name: str, value: object, kind: AttributeKind | None) -> object:
    if kind == "text" and isinstance(value, int | float):
        whole = isinstance(value, float) and value.is_integer()
        return str(int(value) if whole else value).lower()
    if kind == "number" and isinstance(value, bool):
        return float(value)
    if kind == "time" and not isinstance(value, datetime):
        try:
            text = str(value).strip()
            return float(text) if re.fullmatch(r"-?\d{9,}(\.\d+)?", text) else _written_time(value)
        except ValueError:
            expected = "expected RFC 3339, or epoch seconds or milliseconds"
            raise BadRecordError("bad_time", f"{name}: {expected}, found {value!r:.80}") from None
    return value


def _written_time(value: object) -> object:
    return value if type(value) in (int, float) else datetime.fromisoformat(str(value).strip())
