"""What both Bytewax peers share: its own Kafka connectors, and recovery."""

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import bytewax.operators as op
from bytewax.connectors.kafka import KafkaSink, KafkaSinkMessage, KafkaSource
from bytewax.dataflow import Dataflow
from bytewax.recovery import RecoveryConfig, init_db_dir
from bytewax.run import cli_main

from benchmarks.speed.peers.job import BATCH_RECORDS, CONSUMING, PRODUCING, Job
from stream_app.engine.step import Step

_SNAPSHOT_EVERY = timedelta(seconds=10)


def messages_of(job: Job, step: Step) -> list[KafkaSinkMessage]:
    return [KafkaSinkMessage(key, value, topic) for topic, pairs in job.outputs(step) for key, value in pairs]


def run_between_topics(job: Job, forecast: Callable[[op.Stream], op.Stream]) -> None:
    """`forecast` turns Kafka's messages into keyed lists of messages to send."""
    flow, brokers, state = Dataflow("forecast"), [job.settings.broker], Path(job.settings.state)
    source = KafkaSource(brokers, [job.events], add_config=CONSUMING, batch_size=BATCH_RECORDS)
    scored = forecast(op.input("events", flow, source))
    messages = op.flat_map("flatten", scored, lambda keyed: keyed[1])
    op.output("outputs", messages, KafkaSink(brokers, None, add_config=PRODUCING))
    if not any(state.iterdir()):
        init_db_dir(state, 1)
    cli_main(flow, epoch_interval=_SNAPSHOT_EVERY, recovery_config=RecoveryConfig(state))
