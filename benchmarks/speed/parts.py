"""What is measured, in the order of a whole run. Each part returns its figures."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.speed.contenders import CONTENDERS, of_form
from benchmarks.speed.growth import growth
from benchmarks.speed.interfaces import demo, one_event, replays
from benchmarks.speed.latency import latency
from benchmarks.speed.servers import Servers
from benchmarks.speed.silence import silence
from benchmarks.speed.throughput import compare
from benchmarks.speed.workloads import SOURCES, Source, crowd, repeated

Part = Callable[[Servers, Namespace], dict[str, Any]]

_SLOWEST = "quix-keyed", "faust"
_QUICK_TO_TRAIN = Source("Helpdesk", "helpdesk_full.csv.gz")


def _log(source: Source, servers: Servers, options: Namespace) -> dict[str, Any]:
    left_out = () if source is SOURCES["bpic2012"] else _SLOWEST
    names = [name for name in CONTENDERS if name not in left_out]
    return compare(servers, source.bundle(), repeated(source, options.events), names, options.rounds)


def _crowd(servers: Servers, options: Namespace) -> dict[str, Any]:
    source, cases = SOURCES["bpic2012"], options.events
    log, names = crowd(source, cases, cases // 2), of_form("worker", "batched", "copy")
    return compare(servers, source.bundle(), log, names, rounds=1) | {"cases": cases}


def _predictors(servers: Servers, options: Namespace) -> dict[str, Any]:
    log = repeated(_QUICK_TO_TRAIN, options.events // 5)
    return {
        name: compare(servers, _QUICK_TO_TRAIN.bundle(name), log, ["casecast"], rounds=1)
        for name in ("boosted", "aets")
    }


def _replays(servers: Servers, options: Namespace) -> dict[str, Any]:
    return {name: replays(servers, source, options.events) for name, source in SOURCES.items()}


PARTS: dict[str, Part] = {
    **{name: partial(_log, source) for name, source in SOURCES.items()},
    "latency": lambda servers, _: latency(servers),
    "silence": lambda servers, _: silence(servers),
    "replay": _replays,
    "python": lambda *_: one_event(),
    "demo": lambda *_: demo(),
    "crowd": _crowd,
    "predictors": _predictors,
    "growth": lambda servers, _: growth(servers),
}
USUAL_PARTS = [name for name in PARTS if name != "growth"]
