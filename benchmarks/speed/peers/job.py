"""What every peer is told, and the part of the job that each takes from Casecast as a library."""

import gc
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from stream_app.engine.control import HEADER, read_control
from stream_app.engine.engine import Engine
from stream_app.engine.messages import keys_and_values
from stream_app.engine.records import Record
from stream_app.engine.step import Step
from stream_app.forecast.bundle import load_bundle
from stream_app.process.event import Event
from stream_app.store.memory import MemoryStore
from stream_app.store.runner import Runner


def arguments() -> Namespace:
    """A peer is started with the command line of `casecast worker`, and a folder for its state."""
    parser = ArgumentParser()
    for option in ("--model", "--name", "--broker", "--redis", "--state"):
        parser.add_argument(option, required=True)
    return parser.parse_known_args()[0]


class Job:
    def __init__(self) -> None:
        self.settings = settings = arguments()
        self.engine = Engine(load_bundle(settings.model).renamed(settings.name))
        self.events, self.predictions, self.alerts = map(
            self.engine.model.process.topic, ("events", "predictions", "alerts")
        )
        self.group = f"{settings.name}.{settings.state.rpartition('/')[2]}"
        """New for each run."""
        # As in the worker: load the compiled code first, and spare the collector.
        list(Runner(self.engine, MemoryStore()).run([Event("case", "activity", 0)]))
        gc.freeze()
        gc.set_threshold(50_000, 20, 100)

    def record(self, value: bytes, headers: Iterable[tuple[str, bytes]] | None) -> Record:
        if headers:
            return read_control(dict(headers)[HEADER], value, self.engine.reader)
        return self.engine.reader.read(value)

    def outputs(self, step: Step) -> Iterator[tuple[str, Iterable[tuple[bytes, bytes]]]]:
        """Each topic, with its keys and values."""
        yield self.predictions, zip(step.predictions.keys, step.predictions.values, strict=True)
        yield self.alerts, zip(*keys_and_values(step.alerts), strict=True)
