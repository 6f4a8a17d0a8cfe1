"""The settings that stored facts depend on. Cases must be rebuilt when one of them changes."""

import json
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest

from stream_app.process.definition import Process
from stream_app.process.transition_system import TransitionSystem, hand_drawn


def meaning(process: Process, supplied: TransitionSystem | None) -> dict[str, str]:
    drawn = hand_drawn(supplied)
    settings: dict[str, Any] = {
        "states.ignore": sorted(process.states.ignore),
        "states.file": drawn and xxh3_64_hexdigest(msgspec.json.encode(drawn)),
        "cases.end_activities": sorted(process.cases.end_activities),
        "outcome.activities": process.outcome.activities if process.outcome else {},
        "sla": process.sla and process.sla.model_dump(exclude={"min_precision"}, exclude_defaults=True),
        "timezone": process.timezone if process.sla and process.sla.calendar else None,
    }
    return {key: json.dumps(setting, sort_keys=True) for key, setting in settings.items()}
