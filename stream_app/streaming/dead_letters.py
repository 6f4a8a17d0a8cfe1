"""A dead letter: the refused record's key and bytes, with headers that say why and whence."""

from stream_app.engine.records import BadRecordError
from stream_app.streaming.fetch import LARGEST_RECORD_BYTES, Headers, KafkaRecord

_LONGEST_DETAIL = 1_000


def dead_letter(
    origin: KafkaRecord, error: BadRecordError, topic: str, partition: int
) -> tuple[bytes | None, bytes | None, Headers]:
    facts = {
        "reason": error.reason,
        "detail": str(error)[:_LONGEST_DETAIL],
        "topic": topic,
        "partition": partition,
        "offset": origin.offset,
    }
    key, value = origin.key, origin.value
    # It came compressed, or only just fitted. Whole, Kafka would refuse it, and the partition would stall.
    if len(key or b"") + len(value or b"") > LARGEST_RECORD_BYTES:
        key = key and key[: LARGEST_RECORD_BYTES // 2]
        value = value and value[: LARGEST_RECORD_BYTES - len(key or b"")]
        facts["truncated"] = "true"
    return key, value, [(name, str(fact).encode(errors="replace")) for name, fact in facts.items()]


def described(letter: KafkaRecord) -> dict[str, object]:
    """As `casecast tail` prints it, and `casecast resend` takes it back."""
    facts = {name: _text(value) for name, value in letter.headers}
    numbers = {
        name: int(text) for name in ("partition", "offset") if (text := facts.get(name) or "").isdecimal()
    }
    return {**facts, **numbers, "key": _text(letter.key), "value": _text(letter.value)}


def _text(raw: bytes | None) -> str | None:
    return None if raw is None else raw.decode(errors="backslashreplace")
