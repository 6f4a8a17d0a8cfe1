"""What a worker spends on a silent case's timer, beside what it spends on an event of the same case."""

import signal

import polars as pl

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.waiting import until
from benchmarks.speed.outputs import WrongOutputError
from benchmarks.speed.servers import Servers
from benchmarks.speed.workloads import SOURCES, crowd
from stream_app.replay.encoding import event_values
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.outbox import send_to_events

_CASES = 200_000


def silence(servers: Servers) -> dict[str, float]:
    """Microseconds of the worker's CPU. There are more cases than it caches, for events and timers alike."""
    source = SOURCES["bpic2012"]
    events = crowd(source, _CASES, _CASES).events
    with servers.deployment(source.bundle(fresh=True)) as deployment:
        worker = deployment.start_worker("--clock", "replay", "--session-timeout", "60s")
        until(deployment.is_ready, "the worker")
        spent = []
        for batch in events.iter_slices(_CASES):
            # Stopped meanwhile, so that it finds the events as a backlog, as it will the timers.
            worker.process.send_signal(signal.SIGSTOP)
            _send(servers, deployment, batch)
            worker.process.send_signal(signal.SIGCONT)
            spent.append(_cpu_until(servers, deployment, _CASES * (len(spent) + 1)))
        # Every case is past the first twentieth of its allowed time then, and none past the second.
        deployment.tick(events["timestamp"][-1] + deployment.model.process.sla.within // 20 + 1)
        deployment.flushed()
        spent.append(_cpu_until(servers, deployment, 3 * _CASES))
    opened, revisited, rescored = (seconds * 1e6 / _CASES for seconds in spent)
    return {"event": revisited - opened, "timer": rescored - revisited, "cases": _CASES}


def _send(servers: Servers, deployment: Deployment, events: pl.DataFrame) -> None:
    process = deployment.model.process
    values = event_values(events, process)
    send_to_events(KafkaConnection(servers.broker), process, events["case_id"].to_list(), values)


def _cpu_until(servers: Servers, deployment: Deployment, predictions: int) -> float:
    def published() -> int:
        return sum(servers.ends(deployment.model.process.topic("predictions"), deployment.partitions))

    until(lambda: published() >= predictions, "the predictions", 600)
    if published() != predictions:
        raise WrongOutputError(f"expected {predictions:,} predictions, found {published():,}")
    return deployment.workers[0].usage.cpu_seconds
