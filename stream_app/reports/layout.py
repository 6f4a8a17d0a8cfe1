"""Placing a directed graph in rows from top to bottom, after Sugiyama."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

_GAP = 14.0
_SWEEPS = 12


class Link(NamedTuple):
    source: Hashable
    target: Hashable
    weight: float
    label_width: float


@dataclass(eq=False)
class Spot:
    """A node, a link's label, or a point where a link crosses a row. `x` is its middle."""

    row: int
    width: float
    x: float = 0
    above: list[tuple["Spot", float]] = field(default_factory=list)
    below: list[tuple["Spot", float]] = field(default_factory=list)


class Layout(NamedTuple):
    nodes: dict[Hashable, Spot]
    routes: list[list[Spot]]
    """For each link, from its source to its target. The second spot holds the label."""
    width: float


def lay_out(widths: Mapping[Hashable, float], links: Sequence[Link], bottom: Hashable) -> Layout:
    """Nodes take the even rows and labels the odd ones. Earlier links are the likelier to point down."""
    rows_of = _rows(widths, links)
    rows_of[bottom] = 2 + max(row for node, row in rows_of.items() if node != bottom)
    nodes = {node: Spot(rows_of[node], width) for node, width in widths.items()}
    routes = [_route(nodes[link.source], nodes[link.target], link) for link in links]
    by_row = defaultdict(list)
    for spot in (*nodes.values(), *(spot for route in routes for spot in route[1:-1])):
        by_row[spot.row].append(spot)
    rows = _untangled([by_row[row] for row in sorted(by_row)])
    return Layout(nodes, routes, _straighten(rows))


def _rows(widths: Mapping[Hashable, float], links: Sequence[Link]) -> dict[Hashable, int]:
    higher: dict[Hashable, list[Hashable]] = {node: [] for node in widths}
    for link in links:
        higher[link.target].append(link.source)
        try:
            TopologicalSorter(higher).prepare()
        except CycleError:
            higher[link.source].append(link.target)
            higher[link.target].pop()
    rows: dict[Hashable, int] = {}
    for node in TopologicalSorter(higher).static_order():
        rows[node] = max((rows[other] + 2 for other in higher[node]), default=0)
    return rows


def _route(source: Spot, target: Spot, link: Link) -> list[Spot]:
    step = 1 if target.row > source.row else -1
    between = [Spot(row, _GAP) for row in range(source.row + step, target.row, step)]
    between[0].width = link.label_width
    route = [source, *between, target]
    for upper, lower in pairwise(route[::step]):
        # Long links pull harder on their own points, which keeps them straight.
        pull = link.weight + (2 if upper in between and lower in between else 0)
        upper.below.append((lower, pull))
        lower.above.append((upper, pull))
    return route


def _untangled(rows: list[list[Spot]]) -> list[list[Spot]]:
    """Sorts each row by where its neighbours are, down and up in turn, and keeps the fewest crossings."""
    attempts = []
    for sweep in range(_SWEEPS):
        for row in rows[:: -1 if sweep % 2 else 1]:
            for spot in row:
                neighbours = spot.below if sweep % 2 else spot.above
                spot.x = fmean(other.x for other, _ in neighbours) if neighbours else spot.x
            row.sort(key=lambda spot: spot.x)
            for place, spot in enumerate(row):
                spot.x = place - len(row) / 2
        attempts.append((sum(map(_crossings, rows)), [row.copy() for row in rows]))
    return min(attempts, key=lambda attempt: attempt[0])[1]


def _crossings(row: list[Spot]) -> int:
    links = [(spot.x, lower.x) for spot in row for lower, _ in spot.below]
    return sum((one[0] - other[0]) * (one[1] - other[1]) < 0 for one, other in combinations(links, 2))


def _straighten(rows: list[list[Spot]]) -> float:
    """Draws each spot towards its neighbours. Returns the width of the whole."""
    for sweep in range(5 * _SWEEPS):
        for row in rows[:: -1 if sweep % 2 else 1]:
            _place(row)
    spots = [spot for row in rows for spot in row]
    left = min(spot.x - spot.width / 2 for spot in spots) - _GAP
    for spot in spots:
        spot.x -= left
    return max(spot.x + spot.width / 2 for spot in spots) + _GAP


def _place(row: list[Spot]) -> None:
    """Each as near to its wish as order and spacing allow: spots that would overlap move as one block."""
    offsets = [0.0]
    for left, right in pairwise(row):
        offsets.append(offsets[-1] + (left.width + right.width) / 2 + _GAP)
    blocks: list[tuple[float, float, int]] = []
    for spot, offset in zip(row, offsets, strict=True):
        neighbours = spot.above + spot.below or [(spot, 1.0)]
        pulls = [pull for _, pull in neighbours]
        wish, pull, size = fmean([other.x for other, _ in neighbours], pulls) - offset, sum(pulls), 1
        while blocks and blocks[-1][0] > wish:
            left_wish, left_pull, left_size = blocks.pop()
            wish, pull, size = fmean([wish, left_wish], [pull, left_pull]), pull + left_pull, size + left_size
        blocks.append((wish, pull, size))
    starts = (wish for wish, _, size in blocks for _ in range(size))
    for spot, start, offset in zip(row, starts, offsets, strict=True):
        spot.x = start + offset
