"""A second file with one row per case, whose columns are added to each of the case's events."""

from dataclasses import replace

from stream_app.errors import InputError
from stream_app.logs.table import Table, check_size, column_names
from stream_app.progress import note
from stream_app.wording import printable


def joined(table: Table, case: str, cases: Table, key: str) -> Table:
    """A column whose name the log has too becomes `case:<name>`."""
    if cases.rejected:
        raise InputError(f"{cases.source}: line {cases.rejected[0].line}: {cases.rejected[0].reason}")
    check_size(cases.source, table.cells.height, table.cells.width + cases.cells.width)
    keys, case_ids = cases.text(key), table.text(case)
    distinct = keys.is_not_null() & cases.cells.hash_rows().is_first_distinct()
    keys, lines, cells = keys.filter(distinct), cases.lines.filter(distinct), cases.cells.filter(distinct)
    if len(repeats := (~keys.is_first_distinct()).arg_true()):
        raise InputError(
            f"{cases.source}: line {lines[repeats[0]]}: expected one row per case, "
            f"found {keys[repeats[0]]!r} again with other values"
        )
    unmatched = int((~keys.is_in(case_ids.unique().implode())).sum())
    if unmatched == len(keys):
        raise InputError(f"{cases.source}: expected the case ids of {table.source} in {key!r}, found none")
    if unmatched:
        note(
            f"{printable(cases.source)}: {unmatched:,} of {len(keys):,} rows have no events and are ignored."
        )
    positions = case_ids.replace_strict(keys, keys.is_not_null().arg_true(), default=None)
    if rowless := case_ids.filter(positions.is_null()).drop_nulls().n_unique():
        note(f"{printable(cases.source)}: no row for {rowless:,} of the log's cases.")
    added = cells.drop(keys.name)[positions]
    wanted = [f"case:{name}" if table.find(name) else name for name in added.columns]
    added.columns = column_names(table.cells.columns + wanted)[table.cells.width :]
    return replace(
        table,
        cells=table.cells.hstack(added),
        points_may_group=table.points_may_group or cases.points_may_group,
    )
