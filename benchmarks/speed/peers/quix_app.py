"""What both Quix Streams peers share. State is in RocksDB with a changelog topic, as by default."""

from quixstreams import Application
from quixstreams.dataframe import StreamingDataFrame

from benchmarks.speed.peers.job import CONSUMING, PRODUCING, Job


def application(job: Job) -> tuple[Application, StreamingDataFrame]:
    app = Application(
        job.settings.broker,
        consumer_group=job.settings.group,
        auto_offset_reset="earliest",
        state_dir=job.settings.state,
        consumer_extra_config=CONSUMING,
        producer_extra_config=PRODUCING,
        loglevel="WARNING",
    )
    return app, app.dataframe(app.topic(job.events, value_deserializer="bytes"))
