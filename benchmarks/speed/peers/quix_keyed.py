"""Quix Streams with state per case, as its guide teaches."""

from quixstreams import State

from benchmarks.speed.peers.job import Job
from benchmarks.speed.peers.quix_app import application
from benchmarks.speed.peers.single_case import SingleCase

job = Job()
single = SingleCase(job)


def forecast(event: bytes, state: State) -> list[tuple[str, bytes]]:
    step, stored = single.run([event], state.get_bytes("case"))
    state.set_bytes("case", stored)
    return [(topic, value) for topic, _, value in job.messages(step)]


if __name__ == "__main__":
    app, frame = application(job)
    frame = frame.apply(forecast, stateful=True, expand=True)
    for name in (job.predictions, job.alerts):
        chosen = frame.filter(lambda output, name=name: output[0] == name)
        chosen.apply(lambda output: output[1]).to_topic(app.topic(name, value_serializer="bytes"))
    app.run()
