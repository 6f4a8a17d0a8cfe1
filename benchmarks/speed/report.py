"""Keeping results, and writing their tables between the markers in the docs."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.rig.pages import fill
from benchmarks.speed import sizing, tables
from benchmarks.speed.parts import PARTS
from benchmarks.speed.targets import targets

_RESULTS = Path(__file__).with_name("results.json")


class Conditions(NamedTuple):
    code: str
    events: int
    rounds: int
    busy: bool
    """Whether other work was running, which stretches wall times."""


def is_kept(part: str, conditions: Conditions) -> bool:
    return _read().get(part, {}).get("conditions") == conditions._asdict()


def keep(part: str, figures: dict[str, Any], conditions: Conditions) -> None:
    rounded = json.loads(json.dumps(figures), parse_float=lambda number: round(float(number), 3))
    results = _read() | {part: {"conditions": conditions._asdict(), "figures": rounded}}
    _RESULTS.write_text(json.dumps(results, indent=1) + "\n")


def write_docs() -> str:
    """From the latest result of each part. Returns the table of targets."""
    results = _read()
    if missing := [part for part in PARTS if part not in results]:
        return f"The tables still need: {', '.join(missing)}"
    figures = {part: result["figures"] for part, result in results.items()}
    summary = targets(figures)
    if busy := ", ".join(f"`{part}`" for part, result in results.items() if result["conditions"]["busy"]):
        summary += f"\nThe machine had other work during {busy}: those wall times are too long.\n"
    fill("performance.md", "targets", summary)
    for page, writers in (("performance.md", tables.WRITERS), ("sizing.md", sizing.WRITERS)):
        for name, write in writers.items():
            fill(page, name, write(figures))
    return summary


def _read() -> dict[str, Any]:
    return json.loads(_RESULTS.read_text())
