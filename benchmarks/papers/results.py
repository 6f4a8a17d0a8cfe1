"""What the tables share: the public logs, the results on disk, and Markdown."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from stream_app.logs.event_log import EventLog
from stream_app.logs.read import read_log
from stream_app.process.definition import Process
from stream_app.process.process_file import read_process

_ROOT = Path(__file__).parents[2]
_RESULTS = Path(__file__).with_name("results.json")


class Run:
    def __init__(self, seeds: int, resume: bool) -> None:
        self.seeds = seeds
        self._known = _stored() if resume else {}

    def kept(self, key: str, measure: Callable[[], dict]) -> dict:
        """Each result is saved as it comes, and is measured once however many tables show it."""
        if key not in self._known:
            result = json.loads(json.dumps(measure()), parse_float=lambda text: float(f"{float(text):.6g}"))
            print(key, json.dumps(result)[:160], file=sys.stderr, flush=True)
            self._known[key] = result
            _store(_stored() | {key: result})
        return self._known[key]


def public_files(file: str) -> tuple[Path, Path]:
    """The log, and its process file."""
    data = Path(os.environ.get("CASECAST_DATA") or _ROOT.parent / "shared")
    return data / "logs" / file, _ROOT / "models" / f"{file.partition('.')[0]}.toml"


@cache
def public_log(file: str) -> tuple[EventLog, Process]:
    log, process_file = public_files(file)
    process = read_process(process_file)
    return read_log(log, process), process


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(cells)} |\n" for cells in (headings, *rows))
    return "".join([head, "|---" * len(headings), "|\n", *body])


def _stored() -> dict[str, dict]:
    return json.loads(_RESULTS.read_text())


def _store(results: dict[str, dict]) -> None:
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(results[key])}" for key in sorted(results))
    draft = _RESULTS.with_suffix(".tmp")
    draft.write_text(f"{{\n{lines}\n}}\n")
    draft.replace(_RESULTS)
