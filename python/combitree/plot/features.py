"""Columns of X, as positions along an axis."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, Locator, MaxNLocator
from numpy.typing import NDArray

from combitree.combination.combiner import Combiner
from combitree.data.cells import Categories, Dense, factorize
from combitree.data.sources import Source, source_of
from combitree.data.times import DAY, TimeKind, Times, time_text
from combitree.drawing.style import LITERAL, shortened

_MOST_CATEGORIES = 16


class Feature:
    """positions: each row's number or category's place; NaN if missing, infinite or not shown.
    labels: the commonest categories, in sorted order; None for a numeric feature.
    """

    def __init__(self, source: Source, column: int) -> None:
        self.column = column
        self.name = source.names[column] if source.names else f"x{column}"
        self.labels: list[str] | None = None
        self.time_kind: TimeKind | None = None
        cells = source.column(column)
        if isinstance(cells, Categories):
            labels, codes = cells.learnt(1)
            counts = np.bincount(codes[codes >= 0], minlength=len(labels))
            shown = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES])
            self.labels = [labels[code] for code in shown]
            self.left_out = len(labels) - len(shown)
            places = np.full(len(labels) + 1, np.nan)
            places[shown] = np.arange(len(shown))
            cells = places[codes]
        elif isinstance(cells, Times):
            self.time_kind, cells = cells.kind, cells.seconds
        self.positions = np.where(np.isfinite(cells), cells, np.nan).astype(np.float64)
        self.present = self.positions[~np.isnan(self.positions)]

    def require_values(self) -> None:
        if not len(self.present):
            raise ValueError(
                f"column {self.name!r} of X has no finite values to draw; pick another"
            )

    def typical(self) -> float:
        """The median, or the commonest category's place."""
        if not len(self.present):
            return np.nan
        if self.labels is None:
            return float(np.quantile(self.present, 0.5, method="lower"))
        return float(np.bincount(self.present.astype(np.intp)).argmax())

    def title(self) -> str:
        note = f" ({len(self.labels)} commonest)" if self.labels and self.left_out else ""
        return shortened(self.name, 32) + note

    def set_ticks(self, axis: Axis) -> None:
        if kind := self.time_kind:
            # Over more than a few days, the time of day would only crowd the axis.
            shown = "date" if kind != "duration" and np.ptp(self.present) > 4 * DAY else kind
            axis.set_major_locator(_calendar(self.present) if shown == "date" else MaxNLocator(4))
            axis.set_major_formatter(FuncFormatter(lambda seconds, _: time_text(seconds, shown)))
        if self.labels is None:
            return
        names = [shortened(label, 14) for label in self.labels]
        crowded = axis is axis.axes.xaxis and len(names) * max(map(len, names)) > 24
        axis.set_ticks(range(len(names)), names, rotation=90 * crowded, fontsize=8, **LITERAL)

    def cells_at(self, positions: NDArray[np.float64]) -> Dense:
        """The column that has these positions."""
        if self.labels is not None:
            return Categories(np.nan_to_num(positions, nan=-1).astype(np.intp), self.labels)
        return Times(positions, self.time_kind) if self.time_kind else positions


def _calendar(seconds: NDArray[np.float64]) -> Locator:
    """Ticks at the starts of years, or else of months, or else of days."""
    for unit in "YMD":
        first, last = np.array([seconds.min(), seconds.max()]).astype("M8[s]").astype(f"M8[{unit}]")
        if (count := int((last - first).astype(int))) >= 3:
            break
    starts = first + np.arange(unit != "D", count + 1, count // 4 + 1)
    return FixedLocator(starts.astype("M8[s]").astype(np.float64).tolist())


class Slice(Source):
    """A table like X that has the given cells in some columns, and X's typical ones in the rest."""

    def __init__(self, like: Source) -> None:
        self.rows, self.width, self.names = 0, like.width, like.names
        self._like = like
        self._given: Mapping[int, Dense] = {}
        self._typical: dict[int, tuple[float, Feature]] = {}

    def at(self, rows: int, given: Mapping[int, Dense]) -> "Slice":
        other = copy.copy(self)  # They share the typical values, which take a pass over X.
        other.rows, other._given = rows, given
        return other

    def column(self, index: int) -> Dense:
        if index in self._given:
            return self._given[index]
        if index not in self._typical:
            feature = Feature(self._like, index)
            self._typical[index] = feature.typical(), feature
        position, feature = self._typical[index]
        return feature.cells_at(np.full(self.rows, position))

    def categories(self, index: int) -> Categories:
        cells: Any = self.column(index)
        return cells if isinstance(cells, Categories) else factorize(cells, self.title(index))


def read_rows(X: Any, combiner: Combiner | None) -> Source:
    source = source_of(X)
    if source.rows == 0:
        raise ValueError("X has no rows")
    if combiner is not None:
        combiner.schema_.table(source, combiner.blend_.features)  # Checks the columns.
    return source


def index_in(combiner: Combiner, source: Source, column: int) -> int | None:
    """The combiner's own number for a column of X, if it has one."""
    names = combiner.schema_.names
    if not combiner.schema_.named or source.names is None:
        return column
    return names.index(source.names[column]) if source.names[column] in names else None


def pick(source: Source, combiner: Combiner | None, column: Any, argument: str) -> Feature:
    """A column by name or position. An array's columns go by the combiner's names."""
    if source.names is None and combiner is not None and isinstance(column, str):
        names = combiner.schema_.names
        column = names.index(column) if column in names else column
    feature = Feature(source, source.positions([column], argument)[0])
    if source.names is None and combiner is not None:
        feature.name = combiner.schema_.names[feature.column]
    feature.require_values()
    return feature


def most_important(source: Source, combiner: Combiner | None, count: int) -> list[int]:
    """Columns of X, in their own order."""
    if source.width < count:
        raise ValueError(f"X has {source.width} of the {count} columns that this plot needs")
    scores = np.zeros(source.width)
    for column in range(source.width):
        if combiner is not None:
            index = index_in(combiner, source, column)
            scores[column] = -1 if index is None else combiner.feature_importances_[index]
    return sorted(np.argsort(-scores, kind="stable")[:count].tolist())
