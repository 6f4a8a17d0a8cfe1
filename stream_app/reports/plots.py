"""Line plots, laid out here and drawn as SVG by `plots.html`."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import NamedTuple

_MOST_TICKS = 6

Point = tuple[float, float]


class Line(NamedTuple):
    name: str
    colour: int
    points: Sequence[Point]
    marks: Sequence[tuple[Point, str]] = ()
    """Points to dot, each with a label or none. The line's own name is left to the legend."""
    dashed: bool = False


class Axis(NamedTuple):
    label: str
    ticks: list[tuple[float, str]]

    def share(self, value: float) -> float:
        (low, _), *_, (high, _) = self.ticks
        return (value - low) / (high - low)


def share_axis(label: str) -> Axis:
    return Axis(label, [(tick / 5, f"{tick / 5:.0%}") for tick in range(6)])


def amount_axis(label: str, largest: float, whole: bool = False) -> Axis:
    """From zero, in round steps."""
    largest = largest or 1
    power = 10.0 ** floor(log10(largest / _MOST_TICKS))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power * _MOST_TICKS >= largest)
    step = max(step, 1) if whole else step
    return Axis(label, [(tick * step, f"{tick * step:,g}") for tick in range(ceil(largest / step) + 1)])


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    lines: list[Line]
    diagonal: bool = False

    width, height = 520, 340
    left, right, top, bottom = 56, 500, 14, 292

    def across(self, x: float) -> float:
        return round(self.left + self.x.share(x) * (self.right - self.left), 1)

    def up(self, y: float) -> float:
        return round(self.bottom - self.y.share(y) * (self.bottom - self.top), 1)

    def path(self, points: Sequence[Point]) -> str:
        return " ".join(f"{self.across(x)},{self.up(y)}" for x, y in points)
