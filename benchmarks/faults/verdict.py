"""Comparing what the workers published and stored with the oracle."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from benchmarks.faults.oracle import Oracle, fingerprint
from benchmarks.rig.deployment import Deployment
from stream_app.cases.reading import read_cases
from stream_app.engine.changes import census
from stream_app.store.ranking import rank
from stream_app.store.redis_layout import decode_census, partition_key


class Tally(NamedTuple):
    expected: int
    missing: int
    wrong: int
    repeated: int = 0


class Verdict(NamedTuple):
    outputs: dict[str, Tally]
    stored: dict[str, Tally]

    @property
    def is_clean(self) -> bool:
        return not any(each.missing or each.wrong for each in (self.outputs | self.stored).values())


def judge(deployment: Deployment, records_sent: int) -> Verdict:
    """The workers must have stopped."""
    oracle = Oracle(deployment)
    if oracle.records != records_sent:
        raise RuntimeError(f"{records_sent:,} records were sent, and Kafka holds {oracle.records:,}")
    outputs = {}
    for role, expected in oracle.outputs.items():
        found = oracle.forwards if role == "forwards" else _published(deployment, role)
        missing, wrong = len(expected - found.keys()), len(found.keys() - expected)
        outputs[role] = Tally(len(expected), missing, wrong, found.total() - len(found))
    tallies = [_stored(deployment, partition, cases) for partition, cases in oracle.cases.items()]
    stored = {part: Tally(*map(sum, zip(*[t[part] for t in tallies], strict=True))) for part in tallies[0]}
    return Verdict(outputs, stored)


def _published(deployment: Deployment, role: str) -> Counter[int]:
    records = (
        record for partition in deployment.partitions for record in deployment.records(role, partition)
    )
    return Counter(fingerprint(role, record) for record in records)


def _stored(deployment: Deployment, partition: int, stored: Mapping[str, bytes]) -> dict[str, Tally]:
    def hash_of(part: Any) -> Any:
        return deployment.redis.hgetall(partition_key(deployment.name, partition, part))

    def scores_of(part: Any) -> dict[str, float]:
        scores = deployment.redis.zrange(
            partition_key(deployment.name, partition, part), 0, -1, withscores=True
        )
        return {case_id.decode(): score for case_id, score in scores}

    cases = {case.id: case for case in read_cases(list(stored.values()))}
    ranks = {case.id: rank(case) for case in cases.values() if case.closed_at is None}
    return {
        "cases": _compare(stored, {key.decode(): case for key, case in hash_of("cases").items()}),
        "timers": _compare({case_id: case.due for case_id, case in cases.items()}, scores_of("due")),
        "worklist ranks": _compare(ranks, scores_of("ranks")),
        "counts by state": _compare(
            census(case.outlook for case in cases.values()), decode_census(hash_of("census"))
        ),
    }


def _compare(expected: Mapping[Any, object], found: Mapping[Any, object]) -> Tally:
    wrong = sum(expected.get(key) != value for key, value in found.items())
    return Tally(len(expected), len(expected.keys() - found.keys()), wrong)
