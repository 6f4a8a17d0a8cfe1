"""Which number of 03/04/2024 is the month. The whole file decides, and a file that cannot is refused."""

from collections.abc import Callable
from typing import Literal

import polars as pl

from stream_app.errors import InputError
from stream_app.logs.time_spelling import NAMED_MONTH

Order = Literal["dmy", "mdy", "ymd"]
Describe = Callable[[int], str]
"""Names the line, column and value at a position."""

# This many dates in one order make a single one in the other a typing mistake.
_OUTVOTED_BY = 50
_FIRST, _SECOND, _THIRD = (pl.col(name).cast(pl.Int32) for name in ("first", "second", "third"))
_IN_DOUBT = ~pl.col("year_first") & (_FIRST < NAMED_MONTH) & (_SECOND < NAMED_MONTH)
_SETTING = "set `time_format` under [log] (--time-format for init)"


def order_of(time_format: str | None) -> Order | None:
    if not time_format or "%d" not in time_format or "%m" not in time_format:
        return None
    if time_format.startswith("%y"):
        return "ymd"
    if time_format.startswith("%Y"):
        return None
    return "dmy" if time_format.index("%d") < time_format.index("%m") else "mdy"


def days(parts: pl.DataFrame, order: Order) -> pl.Series:
    """Days since 1970, null where there is no such date."""
    year_first = pl.col("year_first") | (pl.col("short_year") & (order == "ymd"))
    month_first = (_FIRST > NAMED_MONTH) | ((_SECOND < NAMED_MONTH) & (order == "mdy"))
    year = pl.when(year_first).then(_FIRST).otherwise(_THIRD)
    has_two_digits = ~pl.col("year_first") & pl.col("short_year")
    numbers = parts.select(
        year=pl.when(has_two_digits)
        .then(year + pl.when(year < 69).then(2000).otherwise(1900))
        .otherwise(year),
        month=pl.when(~year_first & month_first).then(_FIRST).otherwise(_SECOND) % NAMED_MONTH,
        day=pl.when(year_first).then(_THIRD).when(month_first).then(_SECOND).otherwise(_FIRST),
    )
    month = pl.when(pl.col("month").is_between(1, 12)).then("month")
    first_day = numbers.select(pl.date("year", month, 1)).to_series()
    exists = (numbers["day"] >= 1) & (numbers["day"] <= first_day.dt.days_in_month())
    return pl.select(pl.when(exists).then(first_day.cast(pl.Int32) + numbers["day"] - 1)).to_series()


def decide_order(parts: pl.DataFrame, describe: Describe) -> Order:
    dates = parts.select(pl.exclude("clock", "offset")).with_row_index("position")
    doubtful = dates.filter(_IN_DOUBT)
    if doubtful.is_empty():
        return "dmy"
    day_first, month_first = days(doubtful, "dmy"), days(doubtful, "mdy")
    only_day = doubtful["position"].filter(day_first.is_not_null() & month_first.is_null())
    only_month = doubtful["position"].filter(month_first.is_not_null() & day_first.is_null())
    fewer, more = sorted((only_day, only_month), key=len)
    if len(fewer) and len(more) < _OUTVOTED_BY * len(fewer):
        raise InputError(
            f"{describe(only_day[0])} has the day first, but {describe(only_month[0])} has the month first; "
            f"correct the file, or {_SETTING}"
        )
    either = doubtful["position"].filter(day_first != month_first)
    if len(either) and not len(more):
        raise InputError(
            f"{describe(either[0])} could have the day or the month first, and no other date tells; "
            f'{_SETTING} to "%d/%m/%Y %H:%M" or "%m/%d/%Y %H:%M"'
        )
    order: Order = "mdy" if len(only_month) > len(only_day) else "dmy"
    _check_year_is_last(doubtful, month_first if order == "mdy" else day_first, describe)
    if len(more) and not len(either):
        _check_not_half_converted(dates, more, describe)
    return order


def _check_year_is_last(doubtful: pl.DataFrame, year_last: pl.Series, describe: Describe) -> None:
    """24/03/01 and 24/03/28 are more likely one month than 27 years."""
    year_first = days(doubtful, "ymd")
    fits = doubtful["short_year"].all() and year_first.null_count() <= year_last.null_count()
    if fits and _spread(year_first) < _spread(year_last):
        raise InputError(
            f"{describe(doubtful['position'][0])} could have the year first or last; "
            f'{_SETTING}, such as "%y/%m/%d %H:%M" or "%d/%m/%y %H:%M"'
        )


def _check_not_half_converted(dates: pl.DataFrame, left_as_text: pl.Series, describe: Describe) -> None:
    """A spreadsheet of another country swaps day and month where it can, and leaves the rest as text."""
    converted = dates.filter("year_first")
    if min(converted.height, len(left_as_text)) >= 20 and (converted["third"] <= 12).all():
        raise InputError(
            f"{describe(left_as_text[0])} is spelled unlike every date up to a month's 12th, so "
            "a spreadsheet has probably swapped day and month in those; export the file again"
        )


def _spread(day_numbers: pl.Series) -> int:
    return int(pl.select(pl.lit(day_numbers).max() - pl.lit(day_numbers).min()).item() or 0)
