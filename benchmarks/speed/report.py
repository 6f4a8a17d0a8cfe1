"""Keeping results, and writing their tables between the markers in the docs."""

import json
import re
from pathlib import Path
from typing import Any

from benchmarks.speed import sizing, tables, targets
from benchmarks.speed.workloads import ROOT

_RESULTS = Path(__file__).with_name("results.json")
_BLOCK = re.compile(r"(<!-- bench: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def keep(part: str, figures: dict[str, Any], busy: bool) -> None:
    """`busy` is whether other work was running, which stretches wall times."""
    results = json.loads(_RESULTS.read_text())
    rounded = json.loads(json.dumps(figures), parse_float=lambda number: round(float(number), 3))
    results[part] = {"busy": busy, "figures": rounded}
    _RESULTS.write_text(json.dumps(results, indent=1) + "\n")


def write_docs() -> str:
    """From the latest result of each part. Returns the table of targets."""
    results = json.loads(_RESULTS.read_text())
    figures = {part: result["figures"] for part, result in results.items()}
    writers = {"targets": targets.targets, **tables.WRITERS, **sizing.WRITERS}
    blocks = {name: write(figures) for name, write in writers.items()}
    if busy := ", ".join(f"`{part}`" for part, result in results.items() if result["busy"]):
        blocks["targets"] += f"\nThe machine had other work during {busy}: those wall times are too long.\n"
    for page in (ROOT / "docs" / "performance.md", ROOT / "docs" / "sizing.md"):
        page.write_text(_BLOCK.sub(lambda found: found[1] + blocks[found[2]] + found[3], page.read_text()))
    return blocks["targets"]
