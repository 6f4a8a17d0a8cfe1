"""The shape of an event's JSON under one process, and what is forgiven in it."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any
from urllib.parse import quote

import msgspec
import numpy as np
from msgspec import Meta

from stream_app.engine.records import BadRecordError
from stream_app.process import limits
from stream_app.process.definition import AttributeKind
from stream_app.process.event import COMPLETE

WireTime = datetime | float

_Name = Annotated[str, Meta(min_length=1, max_length=limits.MAX_NAME_LENGTH)]
_Identifier = _Name | Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]  # larger ones are coerced to text
_ATTRIBUTE_TYPES: dict[AttributeKind, Any] = {
    "text": Annotated[str, Meta(min_length=1, max_length=limits.MAX_ATTRIBUTE_LENGTH)],
    "number": Annotated[float, Meta(ge=-limits.MAX_NUMBER, le=limits.MAX_NUMBER)],
    "time": WireTime,
}
_FIELD_KINDS: dict[str, AttributeKind] = {
    "case_id": "text",
    "activity": "text",
    "event_id": "text",
    "timestamp": "time",
}
_NUMPY = np.number, np.bool_, np.str_
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED = re.compile(r'["\\\x00-\x1f]')


class WireSchema:
    """Gives structs with the fields of an `Event`, still as they were written."""

    def __init__(self, kinds: dict[str, AttributeKind]) -> None:
        self._kinds = kinds
        # Users' names need not be identifiers.
        names = {f"attribute_{number}": name for number, name in enumerate(kinds)}
        self.time_attributes = {field: name for field, name in names.items() if kinds[name] == "time"}
        self._aliases = {name: quote(name) for name in kinds if _ESCAPED.search(name)}
        keys = {field: self._aliases.get(name, name) for field, name in names.items()}
        typed: list[Any] = [
            (field, _ATTRIBUTE_TYPES[kinds[name]] | None, None) for field, name in names.items()
        ]
        attributes: Any = msgspec.defstruct("Attributes", typed, rename=keys, gc=False)
        fields: list[Any] = [
            ("case_id", _Identifier),
            ("activity", _Identifier),
            ("timestamp", WireTime),
            ("lifecycle", str | None, COMPLETE),
            ("attributes", attributes | None, None),
            ("event_id", _Identifier | None, None),
            ("case_end", bool | None, False),
        ]
        self._type = msgspec.defstruct("WireEvent", fields, gc=False)
        self.decode = msgspec.json.Decoder[Any](self._type).decode
        """Quick, and strict about types."""
        self.is_direct = not self._aliases
        """Whether `decode` may be used: msgspec cannot match a name that JSON escapes."""

    def convert(self, fields: object) -> Any:
        """Accepts a number where text was expected and the reverse, and says what else is wrong."""
        if isinstance(fields, Mapping):
            fields = _coerced(fields, _FIELD_KINDS)
            if isinstance(fields.get("attributes"), Mapping):
                given = _coerced(fields["attributes"], self._kinds).items()
                fields["attributes"] = {self._aliases.get(name, name): value for name, value in given}
        try:
            return msgspec.convert(fields, self._type, strict=False)
        except msgspec.ValidationError as error:
            missing = "missing required field" in str(error)
            raise BadRecordError("missing_field" if missing else "bad_field", str(error)) from None


def wire_time(name: str, value: object) -> WireTime:
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz())  # msgspec takes no subclass, such as pandas's
    text = str(value).strip()
    try:
        is_epoch = type(value) in (int, float) or re.fullmatch(r"-?\d{9,}(\.\d+)?", text)
        return float(text) if is_epoch else datetime.fromisoformat(text)
    except ValueError:
        expected = "expected RFC 3339, or epoch seconds or milliseconds"
        raise BadRecordError("bad_time", f"{name}: {expected}, found {value!r:.80}") from None


def _coerced(fields: Mapping[str, Any], kinds: dict[str, AttributeKind]) -> dict[str, Any]:
    plain = ((name, value.item() if isinstance(value, _NUMPY) else value) for name, value in fields.items())
    return {name: _coerce(name, value, kinds.get(name)) for name, value in plain if not _is_blank(value)}


def _is_blank(value: object) -> bool:
    """JSON has no NaN or NaT, but the row of a frame may."""
    return value is None or (isinstance(value, str | float | datetime) and (value == "" or value != value))


def _coerce(name: str, value: object, kind: AttributeKind | None) -> object:
    if kind == "text" and isinstance(value, int | float):
        whole = isinstance(value, float) and value.is_integer()
        return str(int(value) if whole else value).lower()
    if kind == "text" and isinstance(value, str) and _SURROGATE.search(value):
        raise BadRecordError("bad_field", f"{name}: expected Unicode text, found {value!a:.80}")
    if kind == "number" and isinstance(value, bool):
        return float(value)
    return wire_time(name, value) if kind == "time" else value
