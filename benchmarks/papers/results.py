"""What the tables share: the public logs, results kept on disk, and Markdown."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stream_app.logs.event_log import EventLog
from stream_app.logs.read import read_log
from stream_app.process.definition import Process
from stream_app.process.process_file import read_process

_ROOT = Path(__file__).parents[2]


class Run(NamedTuple):
    seeds: int
    folder: Path | None

    def kept(self, key: str, measure: Callable[[], dict]) -> dict:
        """With a folder, a result that is already in it is not measured again."""
        path = self.folder and self.folder / f"{key}.json"
        if path and path.exists():
            return json.loads(path.read_text())
        result = json.dumps(measure())
        print(key, result[:200], file=sys.stderr, flush=True)
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(result)
        return json.loads(result)


def public_files(file: str) -> tuple[Path, Path]:
    """The log, and its process file."""
    data = Path(os.environ.get("CASECAST_DATA") or _ROOT.parent / "shared")
    return data / "logs" / file, _ROOT / "models" / f"{file.partition('.')[0]}.toml"


@cache
def public_log(file: str) -> tuple[EventLog, Process]:
    log, process_file = public_files(file)
    process = read_process(process_file)
    return read_log(log, process), process


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(cells)} |" for cells in (headings, *rows)]
    print(lines[0], "|---" * len(headings) + "|", *lines[1:], "", sep="\n")
