"""Ordinary axes, with a legend beside them."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from combitree.drawing.style import INK, LITERAL, MUTED

Entry = tuple[Artist | None, str]  # A legend's symbol and its text. A heading has no symbol.


def chart(ax: Axes | None, size: tuple[float, float] = (7.0, 4.0)) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # Only now, since it chooses a backend.

    return pyplot.figure(figsize=size, layout="constrained").add_subplot()


def finish(ax: Axes, xlabel: str, ylabel: str, entries: Sequence[Entry], note: str = "") -> Axes:
    """The note goes under the legend."""
    ax.set_xlabel(xlabel, **LITERAL)
    ax.set_ylabel(ylabel, **LITERAL)
    if entries and note:
        _add_legend(ax, [*entries, (None, note)])[-1].set(color=MUTED, fontweight="normal")
    elif entries:
        _add_legend(ax, entries)
    figure: Any = ax.figure
    if figure.figure.get_layout_engine() is None:
        _make_room(ax)
    return ax


def symbol(marker: str, fill: str, size: float = 6) -> Line2D:
    """A marker for the legend, whose size does not follow the data's."""
    return Line2D([], [], ls="none", marker=marker, ms=size, mfc=fill, mec=INK, mew=0.5)


def room_in(ax: Axes) -> tuple[float, float]:
    """Its width and height in points."""
    place, scale = _place(ax), 72 / ax.figure.dpi
    return place.width * scale, place.height * scale


def _place(ax: Axes) -> Bbox:
    return ax.get_position(original=True).transformed(ax.figure.transSubfigure)


def _add_legend(ax: Axes, entries: Sequence[Entry]) -> list[Text]:
    """Outside the axes, where it hides no data."""
    handles = [handle or Line2D([], [], linestyle="none") for handle, _ in entries]
    lines = sum(text.count("\n") + 1 for _, text in entries)
    size = min(9, room_in(ax)[1] / (1.5 * lines + 1))
    legend = ax.legend(
        handles,
        ["?"] * len(entries),  # matplotlib would drop a name that starts with an underscore.
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        frameon=False,
        fontsize=size,
        labelspacing=0.4,
        handlelength=1.6,
    )
    for text, (handle, words) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=words, fontweight="normal" if handle else "bold", **LITERAL)
    return legend.get_texts()


def _make_room(ax: Axes) -> None:
    """With no layout engine to do it, shrink the axes until the legend is within their old place,
    and their labels within the figure."""
    place = _place(ax)
    left, bottom, right, top = place.extents
    page, pad, frame = ax.figure.bbox, ax.figure.dpi / 18, ax.get_window_extent().frozen()
    whole = ax.get_tightbbox() or frame
    left = max(left, page.x0 + pad + frame.x0 - whole.x0)
    bottom = max(bottom, page.y0 + pad + frame.y0 - whole.y0)
    if ax.get_legend():
        right -= whole.x1 - frame.x1
    if right - left > place.width / 5 and top - bottom > place.height / 5:
        inner = Bbox.from_extents(left, bottom, right, top)
        ax.set_position(inner.transformed(ax.figure.transSubfigure.inverted()))
        ax.set_in_layout(True)  # set_position would hide it from a later tight_layout.
