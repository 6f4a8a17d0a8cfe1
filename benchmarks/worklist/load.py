"""Simulated invoices: very many that stay open, and a backlog of others that run to their end."""

from itertools import count, islice
from random import Random

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.traffic import START, Occurrence, occurrences, stories
from stream_app.process.times import DAY, MINUTE

_ADVANCED_SHARE = 0.05
_BLOCK_EVENTS = 100_000


def open_cases(deployment: Deployment, cases: int) -> None:
    """Most have had one event. No later tick comes, so they stay as they are."""
    deployment.tick(START)
    random = Random(0)
    for case in range(cases):
        story, start = random.choice(stories()), START + random.randrange(DAY)
        reached = random.randrange(1, len(story)) if random.random() < _ADVANCED_SHARE else 1
        for time, _, step, fields in story[:reached]:
            occurrence = Occurrence(start + time, case, step, fields)
            deployment.send(occurrence.case_id, occurrence.value())


def send_backlog(deployment: Deployment, events: int) -> None:
    """One block of traffic over and over, under new ids, so that every stretch of it is the same work."""
    block = [
        (each.case_id, each.value()) for each in islice(occurrences(30 * MINUTE, Random(0)), _BLOCK_EVENTS)
    ]
    for prefix in islice(map("R{}-".format, count()), events // _BLOCK_EVENTS):
        renamed = prefix.encode()
        for case_id, value in block:
            deployment.send(case_id.replace("INV-", prefix), value.replace(b"INV-", renamed))
