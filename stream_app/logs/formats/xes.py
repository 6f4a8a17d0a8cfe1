"""XES: a <log> of <trace>s of <event>s, each with attributes as child tags."""

import numpy as np
import polars as pl

from stream_app.errors import InputError
from stream_app.logs.formats.log_file import LogFile
from stream_app.logs.formats.xml_tags import Block, blocks
from stream_app.logs.table import Table, check_cell_lengths, check_size, column_names, tidied

_CASE_ID = "case:concept:name"
_DEPTH = pl.col("depth")


def read_xes(file: LogFile) -> Table:
    """A trace's attributes become columns named `case:<key>`. Nested attributes and defaults are not read."""
    reader = _Reader(str(file))
    for block in blocks(file):
        reader.add(block)
    return reader.table()


class _Elements:
    """The traces or the events, and their attributes."""

    def __init__(self, source: str, name: str, depth: int) -> None:
        self._source, self._name, self._depth = source, name, depth
        self.count = 0
        self.keys: dict[str, int] = {}
        self._inside = False
        self._values = [pl.Series([None], dtype=pl.String)]
        self._cells: list[pl.DataFrame] = []

    def add(self, distinct: pl.DataFrame, tags: pl.DataFrame) -> pl.DataFrame:
        """Returns the tags that are such an element or lie within one, with its number as `row`."""
        begins = (self._depth == _DEPTH) & (distinct["name"] == self._name)[tags["tag"]]
        inside = pl.when(self._depth >= _DEPTH).then(begins).forward_fill().fill_null(self._inside)
        tags = tags.with_columns(inside=inside, row=begins.cum_sum().cast(pl.Int32) + (self.count - 1))
        if tags.height:
            self.count, self._inside = tags["row"][-1] + 1, tags["inside"][-1]
        tags = tags.filter("inside")
        self._add_cells(
            distinct, tags.filter(self._depth + 1 == _DEPTH, distinct["value"].is_not_null()[tags["tag"]])
        )
        return tags

    def _add_cells(self, distinct: pl.DataFrame, tags: pl.DataFrame) -> None:
        keys = distinct["key"].fill_null("")
        for key in keys[tags["tag"].unique(maintain_order=True)].unique(maintain_order=True):
            self.keys.setdefault(key, len(self.keys))
        check_size(self._source, self.count, len(self.keys))
        columns = keys.replace_strict(self.keys, default=None, return_dtype=pl.Int32).cast(pl.Int32)
        value = tags["tag"] + sum(map(len, self._values))
        self._cells.append(pl.DataFrame({"column": columns[tags["tag"]], "row": tags["row"], "value": value}))
        self._values.append(distinct["value"])

    def columns(self, prefix: str = "") -> dict[str, pl.Series]:
        positions = np.zeros((len(self.keys), self.count), dtype=np.uint32)
        for cells in self._cells:
            positions[cells["column"].to_numpy(), cells["row"].to_numpy()] = cells["value"].to_numpy()
        values = pl.concat(self._values, rechunk=True)
        return {prefix + key: values[positions[column]] for key, column in self.keys.items()}


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        self._traces, self._events = _Elements(source, "trace", 1), _Elements(source, "event", 2)
        self._places: list[pl.DataFrame] = []

    def add(self, block: Block) -> None:
        self._check_outline(block)
        check_cell_lengths(self._source, block.distinct["value"], lambda tag: _first_line(block, tag))
        distinct = block.distinct.with_columns(tidied(block.distinct["value"]))
        in_traces = self._traces.add(distinct, block.tags).rename({"row": "trace"})
        in_events = self._events.add(distinct, in_traces)
        self._places.append(in_events.filter(_DEPTH == 2).select("trace", "line"))

    def table(self) -> Table:
        events = self._events
        if not (events.count and events.keys):
            found = f"{events.count:,} without a name or a time" if events.count else "none"
            raise InputError(f"{self._source}: no usable event: expected events in traces, found {found}")
        check_size(self._source, events.count, len(events.keys) + len(self._traces.keys))
        places = pl.concat(self._places, rechunk=True)
        columns = events.columns() | {
            name: cells[places["trace"]] for name, cells in self._case_columns().items()
        }
        cells = pl.DataFrame(dict(zip(column_names(columns), columns.values(), strict=True)))
        return Table(self._source, cells, places["line"])

    def _case_columns(self) -> dict[str, pl.Series]:
        """A trace is a case even when it has no name."""
        columns = self._traces.columns("case:")
        numbers = "trace " + pl.int_range(1, self._traces.count + 1, eager=True).cast(pl.String)
        return columns | {_CASE_ID: columns.get(_CASE_ID, numbers).fill_null(numbers)}

    def _check_outline(self, block: Block) -> None:
        outer = block.tags.filter(_DEPTH <= 1)
        name = pl.lit(block.distinct["name"][outer["tag"]])
        misplaced = outer.with_columns(name=name).filter(
            ((_DEPTH == 0) & (name != "log")) | (name == "event")
        )
        for line, found in misplaced.select("line", "name").head(1).rows():
            raise InputError(
                f"{self._source}: line {line}: expected XES (log, trace, event), found <{found[:40]}>"
            )


def _first_line(block: Block, tag: int) -> int:
    return int(block.tags.filter(pl.col("tag") == tag)["line"][0])
