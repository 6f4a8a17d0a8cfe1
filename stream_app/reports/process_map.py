"""The shapes of a process map, ready for the template to draw."""

from collections.abc import Hashable
from enum import Enum
from itertools import pairwise
from textwrap import wrap
from typing import NamedTuple

from stream_app.analysis.findings import Activity, Handover, ProcessMap
from stream_app.reports.layout import Link, Spot, lay_out
from stream_app.wording import span

BOX_WIDTH, BOX_HEIGHT, _TERMINAL_SIZE, _LABEL_HEIGHT = 176, 52, 22, 24
_ROW_PITCH, _MARGIN = 62, 16
_LINE_LENGTH = 24
_MOST_ARROWS = 28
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
    layout = lay_out(widths, [_link(step, heaviest) for step in shown])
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
    needed = _spanning(ranked, "source", "target") + _spanning(ranked, "target", "source")
    spare = _MOST_ARROWS - sum(step in needed for step in ranked)
    extra = [step for step in ranked if step not in needed and step.count >= _RAREST_SHARE * ranked[0].count]
    return [step for step in ranked if step in needed or step in extra[: max(spare, 0)]]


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
    """Straight through each row, and curved between rows."""
    down = 1 if route[1].row > route[0].row else -1
    x, y = _port(route[0], route[1], down)
    commands = [f"M{x:.1f},{y}"]
    for previous, spot in pairwise(route):
        reach = _LABEL_HEIGHT / 2 if spot.row % 2 else BOX_HEIGHT / 2
        to_x, to_y = _port(spot, previous, -down) if spot is route[-1] else (spot.x, _y(spot) - down * reach)
        bend = (y + to_y) / 2
        commands.append(f"C{x:.1f},{bend} {to_x:.1f},{bend} {to_x:.1f},{to_y}")
        if spot is not route[-1]:
            x, y = to_x, to_y + 2 * down * reach
            commands.append(f"V{y}")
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
