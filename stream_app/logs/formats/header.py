"""Finding the column names below the titles and notes that exports put above them."""

import re
from collections.abc import Sequence

from stream_app.errors import InputError

ROWS_SEARCHED = 50
_NUMBER_OR_DATE = re.compile(r"[-+\d.,:/ TZ]*|.*\d:\d\d.*", re.DOTALL)
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_DATE_AND_TIME = re.compile(_DATE.pattern + r"[ T]\d+:\d\d")


def header_position(rows: Sequence[Sequence[str | None]], source: str) -> int:
    """The first row with nearly as many words as any: a title has few, and data has times and numbers."""
    words = [sum(not _NUMBER_OR_DATE.fullmatch((cell or "").strip()) for cell in row) for row in rows]
    if not any(words):
        found = "none" if any(any(row) for row in rows) else "an empty file"
        raise InputError(f"{source}: expected a row of column names, found {found}")
    # A row of data may have more words than the header, when a text in it has separators and no quotes.
    most = max((count for count, row in zip(words, rows, strict=True) if not _has_date(row)), default=0)
    position = next(position for position, count in enumerate(words) if count >= 0.7 * (most or max(words)))
    if value := next((cell for cell in rows[position] if cell and _DATE_AND_TIME.match(cell.strip())), None):
        raise InputError(f"{source}: expected a row of column names above the data, found {value[:40]!r}")
    return position


def _has_date(row: Sequence[str | None]) -> bool:
    return any(_DATE.match((cell or "").strip()) for cell in row)
