"""Which of a log's other columns are worth learning from, and as what."""

import re
from dataclasses import dataclass, field, replace

import polars as pl

from stream_app.analysis.columns import IDENTIFIER_WORDS, time_columns
from stream_app.analysis.names import mentions, squeezed, words
from stream_app.logs.number_columns import number_spellings
from stream_app.logs.table import JOINER, Table
from stream_app.process.definition import LogSection
from stream_app.process.limits import MAX_ATTRIBUTE_LENGTH

_MOST_PROPOSED = 50
_MISSING_MARKS = ["?", "??", "???", "#N/A", "NULL", "null", "NaN", "nan"]  # NA may be North America.
_LABEL_WORDS = IDENTIFIER_WORDS + words(
    "resource user actor agent role group team code type class category article zip postcode"
)
_NUMBERED = re.compile(r"(.+):\d+")
# Below this many values, a column cannot be told from an identifier.
_FEW_VALUES = 20


@dataclass
class Attributes:
    categorical: list[str] = field(default_factory=list)
    numeric: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """Each with the reason."""


def missing_marks(table: Table, log: LogSection) -> list[str]:
    """The usual marks for "no value" that the file uses. One that names a case or an activity is a name."""

    def marks(name: str) -> set[str]:
        column = table.text(name)
        return set(column.filter(column.is_in(_MISSING_MARKS)).unique())

    used = set[str]().union(*map(marks, table.cells.drop(pl.selectors.datetime()).columns))
    return sorted(used.difference(*map(marks, (log.case, *log.activity))))


def propose_attributes(table: Table, log: LogSection) -> Attributes:
    roles = [log.case, *log.activity, log.timestamp, log.start, log.lifecycle, log.order]
    taken = {table.find(part) for name in roles if name for part in (name, *name.split(JOINER))}
    table = _rows_of_events(table, log)
    times = time_columns(table)
    judge = _Judge(table, log)
    found = Attributes()
    for name in (name for name in table.cells.columns if name not in taken):
        if len(found.categorical + found.numeric) == _MOST_PROPOSED:
            found.left_out[name] = f"the first {_MOST_PROPOSED} attributes are enough to start with"
        elif name in times:
            found.left_out[name] = "a time; [sla] can take one as `start_attribute` or `deadline_attribute`"
        else:
            judge.sort(table.text(name, log.missing), found)
    return found


def _rows_of_events(table: Table, log: LogSection) -> Table:
    """A row of units or totals will be rejected, so its cells say nothing of their columns."""
    named = table.text(log.case).is_not_null() & table.text(log.activity[0]).is_not_null()
    if named.all():
        return table
    return replace(table, cells=table.cells.filter(named), lines=table.lines.filter(named))


class _Judge:
    def __init__(self, table: Table, log: LogSection) -> None:
        self._table, self._log = table, log
        self._case_ids, self._activities = table.text(log.case), table.text(log.activity[0])
        self._activity_count = self._activities.n_unique()

    def sort(self, text: pl.Series, found: Attributes) -> None:
        values = text.drop_nulls().unique()
        if reason := self._uninformative(text, values):
            found.left_out[text.name] = reason
        elif self._is_numeric(values):
            if len(unreadable := number_spellings(self._table, text, self._log.decimal).unreadable):
                row = (text == unreadable[0]).arg_true()[0]
                stray = f"line {self._table.lines[row]} has {text[row][:40]!r}"
                found.left_out[text.name] = f"numbers, but {stray}; add that to `missing` to use them"
            else:
                found.numeric.append(text.name)
        elif len(values) > _FEW_VALUES and 2 * len(values) > self._cases_with(text):
            found.left_out[text.name] = "an identifier or free text: few cases share a value"
        else:
            found.categorical.append(text.name)

    def _uninformative(self, text: pl.Series, values: pl.Series) -> str | None:
        if values.is_empty():
            return "empty"
        if len(values) == 1:
            return "has one value"
        if (values.str.len_chars() > MAX_ATTRIBUTE_LENGTH).any():
            return "long text"
        if (repeat := _NUMBERED.fullmatch(text.name)) and self._table.find(repeat[1]):
            return f"may give the future away: a later value of {repeat[1]!r}"
        if max(2, 0.7 * self._activity_count) < len(values) <= self._activity_count:
            pairs = pl.DataFrame([self._activities.alias("activity"), text.alias("value")])
            return "another name for the activity" if pairs.n_unique() == self._activity_count else None
        return None

    def _is_numeric(self, values: pl.Series) -> bool:
        """Codes such as 007 and a resource called 112 are labels, though they are written in digits."""
        is_label = mentions(values.name, _LABEL_WORDS) or squeezed(values.name).endswith("nummer")
        is_count = mentions(values.name, ["of", "count", "amount", "total"]) and not mentions(
            values.name, ["id"]
        )
        serial = values.str.contains(r"^\d{7,}$").all() and not is_count
        if (is_label and not is_count) or serial or values.str.contains(r"^0\d").any():
            return False
        numbers = number_spellings(self._table, values, ".").values
        return numbers.count() > 0.6 * len(numbers)

    def _cases_with(self, text: pl.Series) -> int:
        return self._case_ids.filter(text.is_not_null()).n_unique()
