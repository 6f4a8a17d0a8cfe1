"""A simulated invoice-approval log, for the demo and for tests. No real company is behind it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import polars as pl

from stream_app.process.definition import Process
from stream_app.process.event import COMPLETE, START
from stream_app.process.process_file import read_process

_FIRST_MONDAY = datetime(2024, 1, 8, tzinfo=UTC)
_OPENS_AT, _HOURS_A_DAY, _DAYS_A_WEEK = 8, 9, 5
_ARRIVAL_HOURS = 50 * _DAYS_A_WEEK * _HOURS_A_DAY
# Typical working hours that an invoice waits for each department's approver.
_APPROVAL_WAIT = {"Operations": 4.0, "IT": 6.0, "Facilities": 9.0, "Marketing": 16.0}
_CLERK_PACE = {"Clerk 1": 0.7, "Clerk 2": 0.9, "Clerk 3": 1.0, "Clerk 4": 1.6}
_EFFORT = {"Check invoice": 1.6, "Query supplier": 1.1, "Review invoice": 2.0, "Second review": 3.2}
_LARGE_AMOUNT = 5_000

Step = tuple[str, float]
"""An activity, and the typical working hours of waiting before it."""


@dataclass(frozen=True)
class _Invoice:
    department: str
    supplier_type: str
    channel: str
    purchase_order: str
    clerk: str
    amount: float
    line_items: int


def sample_process() -> Process:
    return read_process(Path(__file__).with_name("sample.toml"))


def sample_log(cases: int = 3_000, seed: int = 0) -> pl.DataFrame:
    """One row per event, in time order. The invoices arrive during 2024, and every one is finished."""
    random = Random(seed)
    arrivals = sorted(random.uniform(0, _ARRIVAL_HOURS) for _ in range(cases))
    rows = [row for number, hour in enumerate(arrivals, 1) for row in _rows(f"INV-{number:05}", hour, random)]
    return pl.DataFrame(rows).sort("timestamp", maintain_order=True)


def _rows(case_id: str, hour: float, random: Random) -> Iterator[dict[str, object]]:
    invoice = _invoice(random)
    attributes = asdict(invoice)
    for activity, wait in _steps(invoice, random):
        started = hour + wait * random.lognormvariate(0, 0.45)
        hour = started + _EFFORT.get(activity, 0.4) * (random.uniform(0.05, 0.3) + 0.01 * invoice.line_items)
        for lifecycle, at in ((START, started), (COMPLETE, hour)):
            event = {
                "invoice": case_id,
                "activity": activity,
                "lifecycle": lifecycle,
                "timestamp": _clock(at),
            }
            yield event | attributes


def _invoice(random: Random) -> _Invoice:
    supplier_type = random.choices(["contracted", "occasional", "new"], [6, 3, 1.5])[0]
    return _Invoice(
        department=random.choices(list(_APPROVAL_WAIT), [4, 3, 2, 2])[0],
        supplier_type=supplier_type,
        channel=random.choices(["portal", "email", "paper"], [5, 4, 1.5])[0],
        purchase_order="yes" if random.random() < (0.9 if supplier_type == "contracted" else 0.55) else "no",
        clerk=random.choice(list(_CLERK_PACE)),
        amount=round(random.lognormvariate(7.3, 1.2), 2),
        line_items=1 + int(random.expovariate(1 / 5)),
    )


def _steps(invoice: _Invoice, random: Random) -> Iterator[Step]:
    pace = _CLERK_PACE[invoice.clerk]
    yield "Receive invoice", 0
    if invoice.channel == "paper":
        yield "Scan invoice", 6
    yield "Check invoice", 3 * pace
    queries = 0
    while queries < 3 and random.random() < _query_chance(invoice):
        queries += 1
        yield "Query supplier", 1.5 * pace
        yield "Receive correction", 8 if invoice.supplier_type == "contracted" else 16
        yield "Check invoice", 2 * pace
    if invoice.purchase_order == "yes":
        yield "Match purchase order", 2 * pace
    if random.random() < 0.06:  # Forgotten in an approver's inbox.
        yield "Escalate", 65
    yield from _decision(invoice, queries, random)


def _decision(invoice: _Invoice, queries: int, random: Random) -> Iterator[Step]:
    yield "Review invoice", _APPROVAL_WAIT[invoice.department]
    if invoice.amount > _LARGE_AMOUNT:
        yield "Second review", 14
    if random.random() < _rejection_chance(invoice, queries):
        yield "Reject invoice", 1
        yield "Return to supplier", 3
    else:
        yield "Approve invoice", 1
        yield "Pay invoice", 9


def _query_chance(invoice: _Invoice) -> float:
    by_hand = invoice.channel != "portal"
    return 0.03 + 0.25 * (invoice.purchase_order == "no") + 0.08 * by_hand + 0.008 * invoice.line_items


def _rejection_chance(invoice: _Invoice, queries: int) -> float:
    doubts = (invoice.purchase_order == "no") + (invoice.supplier_type == "new") + queries
    return min(0.92, 0.015 + 0.11 * doubts**2 + 0.08 * (invoice.amount > _LARGE_AMOUNT))


def _clock(working_hours: float) -> datetime:
    days, hours = divmod(working_hours, _HOURS_A_DAY)
    weeks, days = divmod(days, _DAYS_A_WEEK)
    return _FIRST_MONDAY + timedelta(weeks=weeks, days=days, seconds=int((_OPENS_AT + hours) * 3_600))
