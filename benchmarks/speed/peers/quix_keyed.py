"""Quix Streams with state per case, as its guide teaches. A tick has no case, so it reaches none."""

from benchmarks.speed.peers.single_case import SingleCase
from quixstreams import State

from benchmarks.speed.peers.job import Job
from benchmarks.speed.peers.quix_app import application

job = Job()
single = SingleCase(job.engine)


def forecast(value: bytes, state: State) -> list[tuple[str, bytes]]:
    step, stored = single.run(job.records([(value, None)]), state.get_bytes("case"))
    state.set_bytes("case", stored)
    return [(topic, value) for topic, pairs in job.outputs(step) for _, value in pairs]


if __name__ == "__main__":
    app, frame = application(job)
    frame = frame.filter(lambda value, key, timestamp, headers: not headers, metadata=True)
    frame = frame.apply(forecast, stateful=True, expand=True)
    for name in (job.predictions, job.alerts):
        chosen = frame.filter(lambda output, name=name: output[0] == name)
        chosen.apply(lambda output: output[1]).to_topic(app.topic(name, value_serializer="bytes"))
    app.run()
