"""What a worker spends on a silent case's timer, beside what it spends on an event of the same case."""

from benchmarks.rig.waiting import until
from benchmarks.speed.backlog import WORKER_OPTIONS, await_published, paused
from benchmarks.speed.servers import Servers
from benchmarks.speed.workloads import SOURCES, crowd
from stream_app.replay.encoding import event_values
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.outbox import send_to_events

_CASES = 200_000


def silence(servers: Servers) -> dict[str, float]:
    """Microseconds of the worker's CPU. There are more cases than it caches, for events and timers alike."""
    source, kafka = SOURCES["bpic2012"], KafkaConnection(servers.broker)
    events = crowd(source, _CASES, _CASES).events
    with servers.deployment(source.bundle()) as deployment:
        process, worker, spent = deployment.model.process, deployment.start_worker(*WORKER_OPTIONS), []
        until(deployment.is_ready, "the worker")
        for batch in events.iter_slices(_CASES):
            with paused(worker):
                send_to_events(kafka, process, batch["case_id"].to_list(), event_values(batch, process))
            await_published(deployment, _CASES * (len(spent) + 1))
            spent.append(worker.usage.cpu_seconds)
        # Every case is past the first twentieth of its allowed time then, and none past the second.
        deployment.tick(events["timestamp"][-1] + process.sla.within // 20 + 1)
        deployment.flushed()
        await_published(deployment, 3 * _CASES)
        spent.append(worker.usage.cpu_seconds)
    opened, revisited, rescored = (seconds * 1e6 / _CASES for seconds in spent)
    return {"event": revisited - opened, "timer": rescored - revisited, "cases": _CASES}
