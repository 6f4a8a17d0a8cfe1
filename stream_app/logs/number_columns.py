"""Columns of numbers, as people and spreadsheets write them."""

from typing import NamedTuple

import polars as pl

from stream_app.errors import InputError
from stream_app.logs.table import Table
from stream_app.process.limits import MAX_NUMBER

_NO_NUMBER = r"(?i)^(n/?a|nan|[-+]?inf(inity)?|null|none|-+|\?+|#[a-z/0]+[!?]?)$"
_UNIT = r"[\p{Sc}%]"


class Spellings(NamedTuple):
    """A column's different cells. "n/a" and its like are not among them, being merely missing."""

    text: pl.Series
    values: pl.Series
    """Null for a cell that is no number."""

    @property
    def unreadable(self) -> pl.Series:
        return self.text.filter(self.values.is_null())

    def numbers(self, cells: pl.Series) -> pl.Series:
        numbers = cells.replace_strict(self.text, self.values, default=None, return_dtype=pl.Float64)
        return numbers.cast(pl.Float64)


def number_spellings(table: Table, text: pl.Series, decimal: str | None) -> Spellings:
    spellings = text.drop_nulls().unique(maintain_order=True)
    spellings = spellings.filter(~spellings.str.contains(_NO_NUMBER))
    bare = _bare(spellings)
    with_point, with_comma = _parsed(bare, ".", ","), _parsed(bare, ",", ".")
    doubtful = spellings.filter(with_point != with_comma)
    if decimal is None and len(doubtful):
        decimal = _decimal_mark(with_point, with_comma)
        if decimal is None and (table.points_may_group or doubtful.str.contains(",").any()):
            line = table.lines[(text == doubtful[0]).arg_true()[0]]
            raise InputError(
                f"{table.source}: line {line}: {doubtful[0]!r} in {text.name!r} could have a decimal mark or "
                'a thousands mark; set `decimal` under [log] (--decimal for init) to "." or ","'
            )
    values = with_comma.fill_null(with_point) if decimal == "," else with_point.fill_null(with_comma)
    return Spellings(spellings, pl.select(pl.when(values.abs() <= MAX_NUMBER).then(values)).to_series())


def _bare(text: pl.Series) -> pl.Series:
    """Without a unit that the whole column shares, and with any minus sign in front."""
    text = text.str.normalize("NFKC").str.replace("\u2212", "-")
    if text.str.extract(f"({_UNIT})").drop_nulls().n_unique() == 1:
        text = text.str.replace(f" ?{_UNIT} ?", "")
    return text.str.replace(r"^\((.+)\)$", "-$1").str.replace(r"^([\d., ]+)-$", "-$1")


def _parsed(text: pl.Series, decimal: str, grouping: str) -> pl.Series:
    marks = f"[{grouping} '\u2019]"
    whole = rf"(\d*|[1-9]\d{{0,2}}({marks}\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}})"
    fits = text.str.contains(rf"^[-+]?{whole}([{decimal}]\d*)?([eE][-+]?\d+)?$")
    plain = text.str.replace_all(marks, "").str.replace(decimal, ".", literal=True)
    return pl.select(pl.when(fits).then(plain.cast(pl.Float64, strict=False))).to_series()


def _decimal_mark(with_point: pl.Series, with_comma: pl.Series) -> str | None:
    """The mark that some number needs and none contradicts."""
    needs_point = (with_point.is_not_null() & with_comma.is_null()).any()
    needs_comma = (with_comma.is_not_null() & with_point.is_null()).any()
    return None if needs_point == needs_comma else "." if needs_point else ","
