"""Keeping results, and writing their tables between the markers in the docs."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.speed import sizing, tables, targets
from benchmarks.speed.parts import PARTS
from benchmarks.speed.workloads import ROOT

_RESULTS = Path(__file__).with_name("results.json")
_BLOCK = re.compile(r"(<!-- bench: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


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
    writers = {"targets": targets.targets, **tables.WRITERS, **sizing.WRITERS}
    blocks = {name: write(figures) for name, write in writers.items()}
    if busy := ", ".join(f"`{part}`" for part, result in results.items() if result["conditions"]["busy"]):
        blocks["targets"] += f"\nThe machine had other work during {busy}: those wall times are too long.\n"
    for page in (ROOT / "docs" / "performance.md", ROOT / "docs" / "sizing.md"):
        page.write_text(_BLOCK.sub(lambda found: found[1] + blocks[found[2]] + found[3], page.read_text()))
    return blocks["targets"]


def _read() -> dict[str, Any]:
    return json.loads(_RESULTS.read_text())
