"""The table that stands beside a tree's leaves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.drawing.sketch import LINE, SMALL, Sketch
from combitree.drawing.style import FAINT, INK, MUTED, ink_on, signed

ROW = 19.0
_GAP = 10.0
_BAR, _SHARES = 36.0, 130.0


@dataclass(frozen=True)
class Column:
    heading: list[str]
    width: float
    draw_cell: Callable[[int, float, float], None]  # Takes the row, its left edge and its y.
    colour: Any = FAINT
    align: str = "left"


def text_column(
    sketch: Sketch, heading: list[str], cells: Sequence[str], align: str = "left", **style: Any
) -> Column:
    width = max(sketch.width(*heading), sketch.width(*cells, bold=style.get("bold", False)))

    def draw_cell(row: int, x: float, y: float) -> None:
        sketch.text(x + width * (align == "right"), y, cells[row], align=align, **style)

    return Column(heading, width, draw_cell, align=align)


def bar_column(
    sketch: Sketch,
    heading: list[str],
    values: NDArray[np.float64],
    scale: NDArray[np.float64],
    colour: Any,
    text_of: Callable[[float], str] = signed,
) -> Column:
    """Numbers, each with a bar from zero. The bars' scale spans all of `scale`."""
    cells = [text_of(value) for value in values]
    least, most = min(scale.min(), 0), max(scale.max(), 0)
    unit, digits = _BAR / (most - least or 1), sketch.width(*cells)

    def draw_cell(row: int, x: float, y: float) -> None:
        zero = x + digits + 4 - least * unit
        sketch.text(x + digits, y, cells[row], align="right")
        sketch.box(zero + min(values[row], 0) * unit, y, abs(values[row]) * unit, 9, colour)
        sketch.line((zero, y - 6.5), (zero, y + 6.5), width=0.5)

    return Column(heading, max(sketch.width(*heading), digits + 4 + _BAR), draw_cell, colour)


def share_column(sketch: Sketch, shares: NDArray[np.float64], colours: Sequence[str]) -> Column:
    def draw_cell(row: int, x: float, y: float) -> None:
        for share, colour in zip(shares[row], colours, strict=True):
            width, text = share * _SHARES, f"{share:.0%}"
            sketch.box(x, y, width, 13, colour)
            if width > sketch.width(text, size=SMALL) + 3:
                middle, ink = x + width / 2, ink_on(colour)
                sketch.text(middle, y, text, align="center", size=SMALL, colour=ink)
            x += width

    return Column(["class shares"], _SHARES, draw_cell)


def heading_height(columns: Sequence[Column]) -> float:
    return max(len(column.heading) for column in columns) * LINE + 6


def draw_columns(
    sketch: Sketch, columns: Sequence[Column], left: float, rows: Sequence[float]
) -> None:
    """The headings are at the very top, and `rows` has each row's y."""
    x, rule = left + 5 * bool(left), heading_height(columns) - 3
    for column in columns:
        at = x + column.width * (column.align == "right")
        middle = rule - 2 - len(column.heading) * LINE / 2
        ink = MUTED if column.colour == FAINT else INK
        sketch.text(at, middle, *column.heading, align=column.align, colour=ink)
        sketch.box(x, rule, column.width, 1 if column.colour == FAINT else 2.5, column.colour)
        for row, y in enumerate(rows):
            column.draw_cell(row, x, y)
        x += column.width + _GAP


def draw_key(sketch: Sketch, names: Sequence[str], colours: Sequence[str]) -> None:
    """Swatches and names, in rows under all that is drawn so far."""
    room, x, y = sketch.right, 0.0, sketch.bottom + LINE
    for name, colour in zip(names, colours, strict=True):
        width = 13 + sketch.width(name)
        if x and x + width > room:
            x, y = 0, y + LINE + 2
        sketch.box(x, y, 9, 9, colour)
        sketch.text(x + 13, y, name)
        x += width + _GAP


def heaviest(weights: NDArray[np.float64], most: int) -> NDArray[np.intp]:
    """Up to `most` models, in their own order, given weights of shape (places, models)."""
    return np.sort(np.argsort(-np.abs(weights).max(axis=0), kind="stable")[:most])
