"""The ways in which files spell a time, taken apart without yet deciding which number is the month."""

import polars as pl

from stream_app.process.times import DAY, HOUR, MINUTE, SECOND

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
    r"(?<first>[0-9]{1,4}|[a-z]{3,9})[-/. ]+(?<second>[0-9]{1,2}|[a-z]{3,9})[-/., ]+(?<third>[0-9]{1,4})\.?"
)
CLOCK = (
    r"(?<hour>[0-9]{1,2})[:.](?<minute>[0-9]{2})(?:[:.](?<seconds>[0-9]{2})(?:[.,:](?<fraction>[0-9]+))?)?"
    r"(?: ?(?<half>[ap])\.?m\.?)?"
)
_OFFSET = r" ?(?<utc>z|utc|gmt)?(?:(?<sign>[-+])(?<hours>[0-9]{1,2}):?(?<minutes>[0-9]{2})?)?"
DATE_ALONE = f"(?i)^{_DATE}$"
DATE_AND_TIME = f"(?i)^{_DATE}(?:[t ,_]+{CLOCK})?{_OFFSET}$"
_COMPACT = (
    r"^((?:19|20|21)\d\d)([01]\d)([0-3]\d)(?:[T ]?([0-2]\d):?([0-5]\d):?([0-5]\d)?(\.\d+)?(Z|[-+][\d:]+)?)?$"
)
_SPREADSHEET_DAYS_TO_1970 = 25_569
_UNITS = (1, 1e3, 1e6, 1e9)  # in a second

NAMED_MONTH = 100
"""Added to the number of a month that was spelled as a word."""


def take_apart(text: pl.Series) -> pl.DataFrame:
    """Per cell: the date's three numbers as written, and `clock` and `offset` in milliseconds."""
    spellings = text.unique()
    if 2 * len(spellings) < len(text):  # Dates without times mostly repeat.
        return take_apart(spellings)[text.replace_strict(spellings, pl.int_range(len(spellings), eager=True))]
    groups = _spelled_out(text).str.extract_groups(DATE_AND_TIME).struct.unnest()
    return groups.select(
        _date_part("first"),
        _date_part("second"),
        _number("third").cast(pl.Int16),
        year_first=(pl.col("first").str.len_bytes() == 4) & _number("first").is_not_null(),
        short_year=pl.col("third").str.len_bytes() <= 2,
        clock=_clock().cast(pl.Int32),
        offset=_offset().cast(pl.Int32),
    )


def counted_times(text: pl.Series) -> pl.DataFrame:
    """Plain numbers: a spreadsheet's days give a `wall` time, and time since 1970 an `instant`."""
    number = pl.lit(text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False))
    seconds = ((number - _SPREADSHEET_DAYS_TO_1970) * DAY / SECOND).round()
    # From 1973 to 2286, the count's size tells seconds from milli-, micro- and nanoseconds.
    scaled = [
        pl.when(number.is_between(1e8 * per, 1e10 * per)).then(number * (SECOND / per)) for per in _UNITS
    ]
    return pl.select(
        wall=pl.when(number.is_between(10_000, 100_000)).then(seconds * SECOND).cast(pl.Int64, strict=False),
        instant=pl.coalesce(scaled).round().cast(pl.Int64, strict=False),
    )


def _spelled_out(text: pl.Series) -> pl.Series:
    """20240301T1030 as 2024-03-01 10:30."""
    if not text.str.contains(r"^\d{8}").any():
        return text
    spelled = text.str.replace(_COMPACT, "$1-$2-$3 $4:$5:$6$7$8")
    return spelled.str.strip_suffix(" ::").str.replace(r":($|[Z+-])", "$1")


def _number(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int32, strict=False)


def _date_part(name: str) -> pl.Expr:
    months = {month: NAMED_MONTH + number for number, month in enumerate(_MONTHS, 1)}
    named = pl.col(name).str.head(3).str.to_lowercase().replace_strict(months, default=None)
    number = _number(name)
    return (
        pl.when(number.is_null())
        .then(named)
        .when(~number.is_between(100, 999))
        .then(number)
        .cast(pl.Int16)
        .alias(name)
    )


def _clock() -> pl.Expr:
    hour, minute, second = (_number(name).fill_null(0) for name in ("hour", "minute", "seconds"))
    half = pl.col("half").str.to_lowercase()
    of_day = pl.when(half.is_null() | (hour > 12)).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    millis = pl.col("fraction").str.head(3).str.pad_end(3, "0").cast(pl.Int32).fill_null(0)
    clock = of_day * HOUR + minute * MINUTE + second * SECOND + millis
    return pl.when((minute < 60) & (second <= 60) & (clock <= DAY)).then(clock)


def _offset() -> pl.Expr:
    size = _number("hours") * HOUR + _number("minutes").fill_null(0) * MINUTE
    signed = pl.when(pl.col("sign") == "-").then(-size).otherwise(size)
    return signed.fill_null(pl.when(pl.col("utc").is_not_null()).then(0))
