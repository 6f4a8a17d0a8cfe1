"""Bytewax, keyed by case as its guide teaches. A tick has no case, so it reaches none."""

import bytewax.operators as op
from benchmarks.speed.peers.single_case import SingleCase
from bytewax.connectors.kafka import KafkaSinkMessage, KafkaSourceMessage

from benchmarks.speed.peers.bytewax_flow import messages_of, run_between_topics
from benchmarks.speed.peers.job import Job

job = Job()
single = SingleCase(job.engine)


class Case(op.StatefulBatchLogic):
    def __init__(self, stored: bytes | None) -> None:
        self._stored = stored

    def on_batch(self, messages: list[KafkaSourceMessage]) -> tuple[list[list[KafkaSinkMessage]], bool]:
        events = job.records([(message.value, None) for message in messages])
        step, self._stored = single.run(events, self._stored)
        return [messages_of(job, step)], self.RETAIN

    def snapshot(self) -> bytes | None:
        return self._stored


def forecast(messages: op.Stream) -> op.Stream:
    events = op.filter("events-only", messages, lambda message: not message.headers)
    return op.stateful_batch("forecast", op.key_on("case", events, lambda event: event.key.decode()), Case)


if __name__ == "__main__":
    run_between_topics(job, forecast)
