"""Outputs follow from the records alone, however they are batched, ticked, partitioned or cached."""

from collections import Counter
from itertools import pairwise
from operator import attrgetter
from random import Random

import pytest

from stream_app.cases.reading import read_cases
from stream_app.engine.changes import census
from stream_app.engine.engine import Engine
from stream_app.engine.records import Forget, Tick
from stream_app.engine.scores import Score
from stream_app.process.event import Event
from stream_app.store import runner as runner_module
from stream_app.store.memory import MemoryStore
from stream_app.store.runner import Runner
from tests.engine.desk import at, desk_model

ENGINE = Engine(
    desk_model(
        cases={"keep_closed": "9h", "abandon_after": "40h"},
        states={"ignore": ["Comment"]},
        outcome={"activities": {"refused": ["Refuse"]}, "otherwise": "fixed", "alert_on": ["refused"]},
        sla={
            "by": "priority",
            "targets": {"high": "3h", "low": "20h"},
            "stop_at": ["Resolve"],
            "pause_during": ["Wait"],
            "calendar": {"days": "mon-sat", "hours": "06:00-22:00"},
        },
    )
)
ACTIVITIES = ["Open", "Work", "Work", "Wait", "Comment", "Resolve", "Refuse", "Close"]
SEEDS = range(25)


def read(engine, case, activity, time, **more):
    return engine.reader.read({"case_id": case, "activity": activity, "timestamp": time, **more})


def random_records(random, careless):
    """Careless producers send events late and twice."""
    records, hour = [], 0
    for number in range(150):
        hour += random.choice([0, 0, 0.25, 1, 1, 7])
        attributes = {
            "risk": random.random(),
            "priority": random.choice(["high", "low", "low", "none", None]),
        }
        time = at(hour - careless * random.choice([0, 0, 0, 2, 30]))
        case, activity = f"T-{random.randrange(8)}", random.choice(ACTIVITIES)
        lifecycle = random.choice(["complete", "complete", "start", "withdraw"])
        event_id = str(random.randrange(number + 1) if careless else number)
        records.append(
            read(ENGINE, case, activity, time, lifecycle=lifecycle, attributes=attributes, event_id=event_id)
        )
        if random.random() < 0.2:
            records.append(Tick(at(hour)))
        if careless and random.random() < 0.02:
            records.append(Forget(case))
    return [*records, Tick(at(hour + 12))]


def run(records, cuts=(), cache_size=100):
    store = MemoryStore()
    runner = Runner(ENGINE, store, cache_size)
    outputs, scores, counted = [], [], Counter()
    for start, stop in pairwise([0, *cuts, len(records)]):
        for step in runner.run(records[start:stop]):
            outputs += [*step.predictions, *step.alerts]
            scores += step.scores
            counted.update(step.census_change())
    assert counted == census(case.outlook for case in read_cases(list(store.cases.values())))
    return sorted(outputs, key=attrgetter("id")), store.cases, Counter(scores)


@pytest.mark.parametrize("seed", SEEDS)
def test_batch_size_and_the_cache_change_nothing(seed, monkeypatch):
    random = Random(seed)
    records = random_records(random, careless=True)
    whole = run(records)
    assert run(records, sorted(random.sample(range(len(records)), 12)), cache_size=3) == whole
    monkeypatch.setattr(runner_module, "MAX_DUE_CASES", 2)
    assert run(records, range(len(records)), cache_size=0) == whole


@pytest.mark.parametrize("seed", SEEDS)
def test_the_tick_rate_and_the_partitions_change_nothing(seed):
    records = random_records(Random(seed), careless=False)
    outputs, cases, scores = run(records)
    assert len({output.id for output in outputs}) == len(outputs)
    assert run([record for record in records if type(record) is Event] + records[-1:]) == (
        outputs,
        cases,
        scores,
    )
    halves = [
        run([record for record in records if type(record) is Tick or (record.case_id < "T-4") == first])
        for first in (True, False)
    ]
    assert sorted(halves[0][0] + halves[1][0], key=attrgetter("id")) == outputs
    assert halves[0][1] | halves[1][1] == cases


def test_the_random_streams_reach_every_kind_of_output():
    outputs = [output for seed in SEEDS[:5] for output in run(random_records(Random(seed), careless=True))[0]]
    assert len({(each.type, each.status) for each in outputs if hasattr(each, "status")}) == 6
    assert len({(each.trigger, each.basis) for each in outputs if hasattr(each, "basis")}) == 6


def test_a_case_is_scored_once_against_its_first_forecast_and_first_warning():
    engine = Engine(desk_model(sla={"within": "10h"}))
    history = [("Open", 0, 0), ("Work", 4, 0.9), ("Close", 12, 0.9), ("Work", 20, 0), ("Close", 21, 0)]
    (step,) = Runner(engine, MemoryStore()).run(
        [read(engine, "T-1", name, at(hour), attributes={"risk": risk}) for name, hour, risk in history]
    )
    assert step.scores == [Score(error_seconds=36_000, in_range=False, late=True, warning=0.6)]
