"""Simulated tickets whose true durations are known."""

import numpy as np

from stream_app.replay.monitor import Monitor
from tests.papers.logs import MONDAY, desk

HOUR = 3_600
LATER = MONDAY + 10_000 * HOUR * 1_000


def tickets(hours, teams=None, **sections):
    """One ticket opens each hour, and closes after its own number of `hours`."""
    teams = ["desk"] * len(hours) if teams is None else teams
    rows = [
        (case, activity, float(time), str(team))
        for case, (took, team) in enumerate(zip(hours, teams, strict=True))
        for activity, time in (("Open", case), ("Close", case + took))
    ]
    return desk(rows, attributes={"categorical": ["team"]}, **sections)


def varied(median, count, seed=0, spread=0.5):
    return median * np.random.default_rng(seed).lognormal(0, spread, count)


def wait(model, hours=0, team="desk"):
    """The predictions and alerts for a new ticket that stays silent for `hours`."""
    monitor = Monitor(model)
    opened = monitor.feed(
        {"case_id": "new", "activity": "Open", "timestamp": LATER, "attributes": {"team": team}}
    )
    waited = monitor.tick(LATER + hours * HOUR * 1_000 + 1)
    return opened.predictions + waited.predictions, opened.alerts + waited.alerts


def hours_left(model, team="desk"):
    """The p10, p50 and p90 for a new ticket."""
    remaining = wait(model, team=team)[0][0].remaining_seconds
    return np.array([remaining.p10, remaining.p50, remaining.p90]) / HOUR
