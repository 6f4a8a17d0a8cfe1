"""What the worklist and the metrics should say, worked out from the published messages alone."""

from collections import defaultdict
from datetime import datetime


def instant(text):
    return datetime.fromisoformat(text).timestamp()


def by_case(messages):
    grouped = defaultdict(list)
    for message in {message["id"]: message for message in messages}.values():
        grouped[message["case_id"]].append(message)
    return grouped


def open_cases(predictions, alerts):
    """Each open case's latest prediction, with its standing."""
    statuses = {alert["case_id"]: alert["status"] for alert in alerts if alert["type"] == "sla"}
    return {
        case_id: history[-1] | {"standing": statuses.get(case_id, "resolved").replace("resolved", "on_track")}
        for case_id, history in by_case(predictions).items()
        if not history[-1]["closed"]
    }


def closed_cases(predictions, alerts):
    """How each one's first forecast and first warning turned out."""
    warnings = by_case(alert for alert in alerts if (alert["type"], alert["status"]) == ("sla", "at_risk"))
    for case_id, history in by_case(predictions).items():
        first, last = history[0], history[-1]
        if last["closed"]:
            start, end, deadline = map(instant, (first["as_of"], last["expected_end"], last["deadline"]))
            remaining, warned = first["remaining_seconds"], warnings[case_id]
            yield {
                "error": abs(end - start - remaining["p50"]),
                "in_range": remaining["p10"] <= end - start <= remaining["p90"],
                "late": end > deadline,
                "warning": (deadline - instant(warned[0]["as_of"])) / (deadline - start) if warned else None,
            }
