"""What `casecast evaluate` prints."""

from collections.abc import Iterator
from textwrap import fill

from stream_app.reports import evaluation_tables as tables
from stream_app.training.evaluation.results import Evaluation
from stream_app.wording import printable

_WIDTH = 100


def evaluation_text(found: Evaluation) -> str:
    shown = (
        tables.event_table(found),
        tables.open_case_table(found),
        *tables.outcome_tables(found),
        tables.alert_table(found),
    )
    blocks = ("\n".join(_lines(table)) for table in shown if table)
    return "\n\n".join([fill(tables.overview(found), _WIDTH), *blocks])


def _lines(table: tables.Table) -> Iterator[str]:
    yield printable(table.title)
    columns = [["", *table.names]]
    columns += [[column.heading, *column.cells] for column in table.columns if set(column.cells) != {"-"}]
    widths = [max(map(len, cells)) for cells in columns]
    for name, *cells in zip(*columns, strict=True):
        yield "  ".join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
    yield fill(table.note, _WIDTH, initial_indent="  ", subsequent_indent="  ")
