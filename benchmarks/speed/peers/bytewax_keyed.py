"""Bytewax, keyed by case as its guide teaches."""

import bytewax.operators as op
from bytewax.connectors.kafka import KafkaSink, KafkaSinkMessage, KafkaSourceMessage

from benchmarks.speed.peers.bytewax_flow import events, run_with_recovery
from benchmarks.speed.peers.job import PRODUCING, Job
from benchmarks.speed.peers.single_case import SingleCase

job = Job()
single = SingleCase(job)


class Case(op.StatefulBatchLogic):
    def __init__(self, stored: bytes | None) -> None:
        self._stored = stored

    def on_batch(self, messages: list[KafkaSourceMessage]) -> tuple[list[KafkaSinkMessage], bool]:
        step, self._stored = single.run([message.value for message in messages], self._stored)
        return [KafkaSinkMessage(key, value, topic) for topic, key, value in job.messages(step)], self.RETAIN

    def snapshot(self) -> bytes | None:
        return self._stored


if __name__ == "__main__":
    flow, messages = events(job)
    scored = op.stateful_batch("forecast", op.key_on("case", messages, lambda each: each.key.decode()), Case)
    op.output("outputs", op.key_rm("unkey", scored), KafkaSink([job.settings.broker], None, PRODUCING))
    run_with_recovery(job, flow)
