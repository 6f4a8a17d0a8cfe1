"""Finding the column names below the titles and notes that exports put above them."""

import re
from collections.abc import Sequence

from stream_app.errors import InputError

ROWS_SEARCHED = 50
_NUMBER_OR_DATE = re.compile(r"[-+\d.,:/ TZ]*|.*\d:\d\d.*", re.DOTALL)
_DATE_AND_TIME = re.compile(r"\d+[-/.]\d+[-/.]\d+[ T]\d+:\d\d")


def header_position(rows: Sequence[Sequence[str | None]], source: str) -> int:
    """The first row with nearly as many words as any: a title has few, and data has times and numbers."""
    words = [sum(not _NUMBER_OR_DATE.fullmatch((cell or "").strip()) for cell in row) for row in rows]
    if not any(words):
        found = "none" if any(any(row) for row in rows) else "an empty file"
        raise InputError(f"{source}: expected a row of column names, found {found}")
    position = next(position for position, count in enumerate(words) if count >= 0.7 * max(words))
    if value := next((cell for cell in rows[position] if cell and _DATE_AND_TIME.match(cell.strip())), None):
        raise InputError(f"{source}: expected a row of column names above the data, found {value[:40]!r}")
    return position
