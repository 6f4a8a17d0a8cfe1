"""What both Bytewax peers share: its Kafka source, and recovery."""

from datetime import timedelta
from pathlib import Path

import bytewax.operators as op
from bytewax.connectors.kafka import KafkaSource
from bytewax.dataflow import Dataflow, Stream
from bytewax.recovery import RecoveryConfig, init_db_dir
from bytewax.run import cli_main

from benchmarks.speed.peers.job import CONSUMING, Job

_SNAPSHOT_EVERY = timedelta(seconds=10)  # its default


def events(job: Job, **source_options: int) -> tuple[Dataflow, Stream]:
    flow = Dataflow("forecast")
    source = KafkaSource([job.settings.broker], [job.events], add_config=CONSUMING, **source_options)
    return flow, op.input("events", flow, source)


def run_with_recovery(job: Job, flow: Dataflow) -> None:
    state = Path(job.settings.state)
    if not any(state.iterdir()):
        init_db_dir(state, 1)
    cli_main(flow, epoch_interval=_SNAPSHOT_EVERY, recovery_config=RecoveryConfig(state))
