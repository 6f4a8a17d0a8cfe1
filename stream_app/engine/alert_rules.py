"""When an alert changes its status.

An alert does not flap: a warning is withdrawn only at an event, only when the forecast is clearly safe,
and only once. A second warning stands until the matter is settled.
"""

from collections.abc import Iterator

from stream_app.process.case import AlertState, Status

# What a moment says about an alert. The first three mean nothing to a case that has had none.
HOLD, SAFE, SETTLED, AT_RISK, BREACHED, SETTLED_BADLY = range(6)

STEADY: dict[Status, frozenset[int]] = {
    "resolved": frozenset({HOLD, SAFE, SETTLED}),
    "at_risk": frozenset({HOLD, AT_RISK}),
    "breached": frozenset({BREACHED}),
}
"""The signals that leave each status as it is."""


def changes(state: AlertState, signal: int) -> Iterator[Status]:
    """Move `state` as the signal requires, and yield each status as it is taken."""
    if signal in STEADY[state.status] or (
        signal == SAFE and state.status == "at_risk" and state.warnings > 1
    ):
        return
    if signal == AT_RISK:
        state.warnings += 1
        state.has_breached = False
        yield _take(state, "at_risk")
        return
    # A case that fails with its very last event is still reported as breached before it is resolved.
    if signal == BREACHED or (signal == SETTLED_BADLY and not state.has_breached):
        state.has_breached = True
        yield _take(state, "breached")
    if signal != BREACHED and state.status != "resolved":
        state.has_breached = signal == SETTLED_BADLY
        yield _take(state, "resolved")


def _take(state: AlertState, status: Status) -> Status:
    state.status = status
    state.changes += 1
    return status
