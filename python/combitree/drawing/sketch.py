"""Diagrams that are laid out in points and then scaled whole, text and all, to fit their axes.

Text is measured before it is placed, so what does not overlap at one size overlaps at none.
"""

import math
import warnings
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from combitree.drawing.charts import room_in
from combitree.drawing.style import INK, LITERAL, MUTED

SIZE, SMALL, LINE = 9.0, 8.0, 12.5  # Two font sizes, and the height of a line.
_MARGIN = 6.0
_MOST_ZOOM = 1.25
_LEAST_LEGIBLE = 4.0

Point = tuple[float, float]


class Sketch:
    """x runs right and y down, from the top left corner."""

    def __init__(self) -> None:
        self.right = self.bottom = 0.0
        self._texts: list[Text] = []
        self._boxes: list[Any] = []
        self._lines: list[Any] = []
        self._widths: dict[tuple[str, float, bool], float] = {}

    def width(self, *lines: str, size: float = SIZE, bold: bool = False) -> float:
        """The room that the widest line needs. Hinting makes small text wider than its outlines."""
        for line in lines:
            if (line, size, bold) not in self._widths:
                font = FontProperties(size=size, weight="bold" if bold else "normal")
                outline = text_to_path.get_text_width_height_descent(line, font, False)[0]
                self._widths[line, size, bold] = 1.07 * outline
        return max((self._widths[line, size, bold] for line in lines), default=0.0)

    def text(
        self,
        x: float,
        y: float,
        *lines: str,
        align: str = "left",
        size: float = SIZE,
        bold: bool = False,
        colour: Any = INK,
    ) -> None:
        """Lines that are centred on y."""
        style = {"size": size, "weight": "bold" if bold else "normal", "color": colour, **LITERAL}
        for index, line in enumerate(lines):
            baseline = y + (index - (len(lines) - 1) / 2) * LINE + 0.33 * size
            self._texts.append(Text(x, baseline, line, ha=align, va="baseline", **style))
        reach = {"left": 1, "center": 0.5, "right": 0}[align]
        self._reach(x + reach * self.width(*lines, size=size, bold=bold), y + len(lines) * LINE / 2)

    def upright_text(self, x: float, foot: float, line: str) -> None:
        text = Text(x + 0.33 * SIZE, foot, line, size=SIZE, color=INK, rotation=90, **LITERAL)
        text.set(rotation_mode="anchor", ha="left", va="baseline")
        self._texts.append(text)

    def box(self, x: float, y: float, width: float, height: float, colour: Any) -> None:
        """A rectangle that is centred on y."""
        top, bottom = y - height / 2, y + height / 2
        self._boxes.append(([(x, top), (x + width, top), (x + width, bottom), (x, bottom)], colour))
        self._reach(x + width, bottom)

    def line(self, *points: Point, colour: Any = MUTED, width: float = 1, style: str = "-") -> None:
        self._lines.append((points, colour, width, style))

    def footnote(self, text: str) -> None:
        """A paragraph under all that is drawn so far."""
        room, lines = max(self.right, 240), [""]
        for word in text.split():
            if self.width(f"{lines[-1]} {word}", size=SMALL) > room:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        self.text(0, self.bottom + 4 + len(lines) * LINE / 2, *lines, size=SMALL, colour=MUTED)

    def figure(self) -> Figure:
        """At its own size, and unknown to pyplot."""
        figure = Figure(self._inches())
        self.draw(figure.add_axes((0, 0, 1, 1)))
        return figure

    def draw(self, ax: Axes | None) -> Axes:
        if ax is None:
            from matplotlib import pyplot  # Only now, since it chooses a backend.

            # The layout engine makes room for a title, should the user add one.
            width, height = self._inches()
            ax = pyplot.figure(figsize=(width + 0.1, height + 0.1), layout="constrained").subplots()
            ax.set_position((0, 0, 1, 1))
            ax.set_in_layout(True)
        self._frame(ax)
        corners, fills = ([box[part] for box in self._boxes] for part in range(2))
        ax.add_collection(PolyCollection(corners, facecolors=fills, linewidths=0), autolim=False)
        paths, colours, widths, styles = ([line[part] for line in self._lines] for part in range(4))
        lines = LineCollection(paths, colors=colours, linewidths=widths, linestyles=styles or "-")
        ax.add_collection(lines, autolim=False)
        for text in self._texts:
            ax.add_artist(text).set(clip_on=False, in_layout=False)
        ax.add_artist(_Zoom(self._texts, lines, widths))
        return ax

    def _frame(self, ax: Axes) -> None:
        room_x, room_y = room_in(ax)
        width, height = self.right + 2 * _MARGIN, self.bottom + 2 * _MARGIN
        zoom = min(room_x / width, room_y / height)
        if zoom * SIZE < _LEAST_LEGIBLE:
            warnings.warn(
                f"ax is so small that the text is {zoom * SIZE:.1f} points. Give it about "
                f"{width / 72:.0f} by {height / 72:.0f} inches, draw less, or leave ax out",
                stacklevel=4,
            )
        pad = (max(zoom / _MOST_ZOOM, 1) - 1) / 2
        pad_x, pad_y = _MARGIN + pad * width, _MARGIN + pad * height
        ax.set(xlim=(-pad_x, self.right + pad_x), ylim=(self.bottom + pad_y, -pad_y))
        ax.set_aspect("equal", adjustable="box")
        ax.set_axis_off()

    def _inches(self) -> tuple[float, float]:
        return (self.right + 2 * _MARGIN) / 72, (self.bottom + 2 * _MARGIN) / 72

    def _reach(self, x: float, y: float) -> None:
        self.right, self.bottom = max(self.right, x), max(self.bottom, y)


class _Zoom(Artist):
    """Is drawn first, and sizes text and lines for the axes as they are by then."""

    zorder = -math.inf

    def __init__(self, texts: list[Text], lines: LineCollection, widths: Sequence[float]) -> None:
        super().__init__()
        self._sized = [(text, float(text.get_fontsize())) for text in texts]
        self._lines, self._widths, self._zoom = lines, widths, 1.0
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        (origin, _), (unit, _) = self.get_transform().transform([(0, 0), (1, 0)])
        zoom = abs(unit - origin) / renderer.points_to_pixels(1)
        if not math.isclose(zoom, self._zoom):  # Each change asks for another redraw.
            self._zoom = zoom
            self._lines.set_linewidth([width * zoom for width in self._widths])
            for text, size in self._sized:
                text.set_fontsize(max(size * zoom, 1))
