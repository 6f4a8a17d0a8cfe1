"""The shapes of a process map, ready for the template to draw."""

from collections.abc import Hashable
from enum import Enum
from itertools import pairwise
from textwrap import wrap
from typing import NamedTuple

from stream_app.analysis.findings import Activity, Handover, ProcessMap
from stream_app.reports.layout import Link, Spot, lay_out
from stream_app.wording import span

BOX_WIDTH, BOX_HEIGHT, _TERMINAL_SIZE = 200, 52, 22
_ROW_PITCH, _MARGIN = 62, 16
_LINE_LENGTH = 24
_MOST_ARROWS = 36
_RAREST_SHARE = 0.01


class _Terminal(Enum):
    START = "start"
    END = "end"


class Box(NamedTuple):
    activity: Activity
    x: float
    y: float
    lines: list[str]
    strength: float
    repeats: int


class Arrow(NamedTuple):
    handover: Handover
    path: str
    x: float
    y: float
    strength: float
    slow: bool


class Drawing(NamedTuple):
    width: float
    height: float
    boxes: list[Box]
    arrows: list[Arrow]
    terminals: list[tuple[str, float, float]]
    share_drawn: float


def draw(process_map: ProcessMap) -> Drawing:
    repeats = {step.source: step.count for step in process_map.handovers if step.source == step.target}
    moves = [step for step in process_map.handovers if step.source != step.target]
    shown = _main_handovers(moves)
    heaviest = max(step.count for step in shown)
    widths: dict[Hashable, float] = dict.fromkeys(_Terminal, _TERMINAL_SIZE)
    widths |= {activity.name: BOX_WIDTH for activity in process_map.activities}
    layout = lay_out(widths, [_link(step, heaviest) for step in shown], bottom=_Terminal.END)
    slow = _slowest(shown)
    busiest = max(activity.count for activity in process_map.activities)
    return Drawing(
        width=layout.width,
        height=_y(layout.nodes[_Terminal.END]) + _MARGIN,
        boxes=[
            Box(
                each,
                *_middle(layout.nodes[each.name]),
                _lines(each.name),
                each.count / busiest,
                repeats.get(each.name, 0),
            )
            for each in process_map.activities
        ],
        arrows=[
            Arrow(step, _path(route), *_middle(route[1]), step.count / heaviest, step in slow)
            for step, route in zip(shown, layout.routes, strict=True)
        ],
        terminals=[(terminal.value, *_middle(layout.nodes[terminal])) for terminal in _Terminal],
        share_drawn=sum(step.count for step in shown) / sum(step.count for step in moves),
    )


def _main_handovers(handovers: list[Handover]) -> list[Handover]:
    """Enough to lead from the start through every activity to the end, and the commonest of the rest."""
    ranked = sorted(handovers, key=lambda step: -step.count)
    needed = _spanning(ranked, "source", "target")
    needed += [step for step in _spanning(ranked, "target", "source") if step not in needed]
    extra = [step for step in ranked if step not in needed and step.count >= _RAREST_SHARE * ranked[0].count]
    return needed + extra[: max(_MOST_ARROWS - len(needed), 0)]


def _spanning(ranked: list[Handover], near: str, far: str) -> list[Handover]:
    """Grows from the start or the end, each time by the commonest hand-over to a new activity."""
    reached, tree = {None}, []
    while found := [
        step for step in ranked if getattr(step, near) in reached and getattr(step, far) not in reached
    ]:
        tree.append(found[0])
        reached.add(getattr(found[0], far))
    return tree


def _slowest(handovers: list[Handover]) -> list[Handover]:
    """The three on which cases typically spend the most time in all."""
    timed = [step for step in handovers if step.median_seconds]
    return sorted(timed, key=lambda step: -step.count * (step.median_seconds or 0))[:3]


def _link(step: Handover, heaviest: int) -> Link:
    label_width = 6.2 * max(
        len(f"{step.count:,}"), len(span(step.median_seconds)) if step.median_seconds else 0
    )
    weight = 0.3 + 6 * step.count / heaviest
    return Link(step.source or _Terminal.START, step.target or _Terminal.END, weight, label_width)


def _lines(name: str) -> list[str]:
    return wrap(name, _LINE_LENGTH, max_lines=2, placeholder="…")


def _y(spot: Spot) -> float:
    return _MARGIN + spot.row * _ROW_PITCH


def _middle(spot: Spot) -> tuple[float, float]:
    return round(spot.x, 1), _y(spot)


def _path(route: list[Spot]) -> str:
    """A smooth curve through the route that meets both nodes squarely and never overshoots a point."""
    down = 1 if route[1].row > route[0].row else -1
    points = [_port(route[0], route[1], down), *map(_middle, route[1:-1]), _port(route[-1], route[-2], -down)]
    slopes = [(x2 - x1) / (y2 - y1) for (x1, y1), (x2, y2) in pairwise(points)]
    tangents = [
        0.0,
        *(min(one, two, key=abs) if one * two > 0 else 0.0 for one, two in pairwise(slopes)),
        0.0,
    ]
    commands = ["M{:.1f},{:.1f}".format(*points[0])]
    for ((x1, y1), (x2, y2)), (leaving, arriving) in zip(pairwise(points), pairwise(tangents), strict=True):
        reach = (y2 - y1) / 2
        controls = f"{x1 + leaving * reach:.1f},{y1 + reach:.1f} {x2 - arriving * reach:.1f},{y2 - reach:.1f}"
        commands.append(f"C{controls} {x2:.1f},{y2:.1f}")
    return " ".join(commands)


def _port(node: Spot, toward: Spot, down: int) -> tuple[float, float]:
    """Where an arrow meets a node: arrows keep their order along its edge."""
    if node.width == _TERMINAL_SIZE:
        return node.x, _y(node) + down * _TERMINAL_SIZE / 2
    neighbours = sorted(
        (spot for spot, _ in (node.below if down > 0 else node.above)), key=lambda spot: spot.x
    )
    place = (neighbours.index(toward) + 1) / (len(neighbours) + 1)
    return node.x + (place - 0.5) * node.width, _y(node) + down * BOX_HEIGHT / 2
