"""Results that are kept on disk, so that a long run can be stopped and taken up again."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from stream_app.logs.event_log import EventLog
from stream_app.logs.read import read_log
from stream_app.process.definition import Process
from stream_app.process.process_file import read_process

_ROOT = Path(__file__).parents[2]


def command_line(description: str, tables: Iterable[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", choices=list(tables))
    parser.add_argument(
        "--cache", type=Path, default=_ROOT / ".cache/papers", help="delete it to measure afresh"
    )
    return parser


def public_log(file: str) -> tuple[EventLog, Process]:
    process = read_process(_ROOT / "models" / f"{file.partition('.')[0]}.toml")
    data = Path(os.environ.get("CASECAST_DATA") or _ROOT.parent / "shared")
    return read_log(data / "logs" / file, process), process


def cached(folder: Path, key: str, measure: Callable[[], dict]) -> dict:
    path = folder / f"{key}.json"
    if not path.exists():
        result = json.dumps(measure())
        print(key, result[:200], file=sys.stderr, flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(result)
    return json.loads(path.read_text())


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """In Markdown."""
    print("|", " | ".join(headings), "|")
    print("|---" * len(headings) + "|")
    for row in rows:
        print("|", " | ".join(row), "|")
    print()
