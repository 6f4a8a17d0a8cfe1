"""Writing figures into the docs."""

import re
from pathlib import Path

_DOCS = Path(__file__).parents[2] / "docs"


def fill(page: str, name: str, markdown: str) -> None:
    """Replace what stands between `<!-- name -->` and the next `<!-- end -->`."""
    block = re.compile(rf"(?<=<!-- {re.escape(name)} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    text, found = block.subn(lambda _: markdown, (_DOCS / page).read_text(), count=1)
    if not found:
        raise LookupError(f"{page} has no place for {name}")
    (_DOCS / page).write_text(text)
