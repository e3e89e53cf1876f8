"""The one place that turns a user's table into the core's columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from combitree import _core
from combitree.data.cells import Categories
from combitree.data.labels import LabelIndex, is_missing
from combitree.data.sources import Source, source_of
from combitree.data.times import Times, kind_text


@dataclass(frozen=True)
class Schema:
    """What a tree's feature indices, category codes and thresholds mean.

    names: one per feature. If not `named`, they are x0, x1, ... and X is read by position.
    categories: the sorted labels of each categorical feature; a label's code is its position.
    times: (feature, a TimeKind) for those whose thresholds are seconds.
    rounded: (feature, threshold, the shortest number that parts the training rows in the same way).
    gaps: the features that the tree splits on, and that had missing values in those rows.
    """

    names: tuple[str, ...]
    categories: dict[int, tuple[str, ...]]
    named: bool = True
    times: tuple[tuple[int, str], ...] = ()
    rounded: tuple[tuple[int, float, float], ...] = ()
    gaps: tuple[int, ...] = ()

    @classmethod
    def unnamed(cls, width: int, categories: dict[int, tuple[str, ...]] | None = None) -> "Schema":
        return cls(tuple(f"x{index}" for index in range(width)), categories or {}, named=False)

    def table(self, X: Any, features: Sequence[int]) -> _core.Table:
        """Read `features` from X: by name where both sides have names, and else by position."""
        source = source_of(X)
        places = self._places(source, features)
        in_place = source.width == len(self.names) and places == features
        if in_place and not (self.categories or self.times) and (whole := source.whole(features)):
            return whole
        columns = {f: self._cells(source, f, at) for f, at in zip(features, places, strict=True)}
        return _core.Table(source.rows, len(self.names), columns, set(self.categories))

    def keeping(self, features: Iterable[int]) -> "Schema":
        """Without the labels of the other features, which a model has no reason to hold."""
        kept = set(features)
        return replace(self, categories={f: v * (f in kept) for f, v in self.categories.items()})

    def time_kind(self, feature: int) -> str | None:
        return dict(self.times).get(feature)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def _places(self, source: Source, features: Sequence[int]) -> Sequence[int]:
        only_positions = source.default_names and not set(self.names) <= set(source.names or ())
        if not self.named or source.names is None or only_positions:
            if source.width != len(self.names):
                raise ValueError(
                    f"X has {source.width} features, but the model is expecting "
                    f"{len(self.names)} features as input"
                    + (f": {_some(self.names)}" if self.named else "")
                )
            return features
        place = {name: index for index, name in enumerate(source.names)}
        if absent := [self.names[f] for f in features if self.names[f] not in place]:
            raise ValueError(
                f"X lacks the column{'s' * (len(absent) > 1)} {_some(absent)}, which the model "
                f"splits on; it has {_some(source.names)}"
            )
        return [place[self.names[f]] for f in features]

    def _cells(self, source: Source, feature: int, place: int) -> NDArray[Any]:
        if feature in self.categories:
            return self._category_codes(source, feature, place)
        cells, title = source.column(place), source.title(place)
        if kind := self.time_kind(feature):
            return _seconds(cells, kind, title)
        if isinstance(cells, Times):
            raise ValueError(
                f"{title} holds {kind_text(cells.kind)}, but the model expects numbers there; "
                "convert the column as it was for fit"
            )
        if not isinstance(cells, Categories):
            return cells
        for label in cells.labels:
            if isinstance(label, str | bytes):
                raise ValueError(
                    f"{title} holds text, such as {label!r}, but the model expects numbers there; "
                    "convert the column to numbers"
                )
        return cells.as_numbers()

    def _category_codes(self, source: Source, feature: int, place: int) -> NDArray[Any]:
        cells, known = source.categories(place), self._indexes[feature]
        present = [label for label in cells.labels if not is_missing(label)]
        if present and known.texts and not known.has_values:
            numbers = all(hasattr(v, "__float__") and not isinstance(v, str) for v in present)
            if numbers and known.find(present[0]) is None:
                raise ValueError(
                    f"{source.title(place)} holds numbers, such as {present[0]}, but the model "
                    f"expects its categories there: {_some(self.categories[feature])}"
                )
        return cells.coded_as(known)

    @cached_property
    def _indexes(self) -> dict[int, LabelIndex]:
        return {
            feature: LabelIndex(labels, f"column {self.names[feature]!r} of X")
            for feature, labels in self.categories.items()
        }


def learn_schema(
    X: Any, features: Iterable[int] | None = None, least_rows: int = 1, counted: Any = None
) -> tuple[Schema, _core.Table]:
    """Find X's names, categories and times, and read `features` of it (by default all).

    A category with fewer than `least_rows` among the `counted` rows (a mask; by default all) is
    treated as never seen, so that a model does not keep a column of IDs or free text.
    """
    source = source_of(X)
    categories: dict[int, tuple[str, ...]] = {}
    times: dict[int, str] = {}
    if table := source.whole(None):
        table = table if features is None else table.only(list(features))
    else:
        columns = {}
        for index in range(source.width) if features is None else features:
            cells = source.column(index)
            if isinstance(cells, Categories):
                labels, columns[index] = cells.learnt(least_rows, counted)
                categories[index] = tuple(labels)
            elif isinstance(cells, Times):
                times[index], columns[index] = cells.kind, cells.seconds
            else:
                columns[index] = cells
        table = _core.Table(source.rows, source.width, columns, set(categories))
    names = tuple(source.names or Schema.unnamed(source.width).names)
    return Schema(names, categories, source.names is not None, tuple(times.items())), table


def _seconds(cells: Any, kind: str, title: str) -> NDArray[Any]:
    expected = f"the model expects {kind_text(kind)} in {title}"
    if isinstance(cells, Categories):  # As dates come back from a CSV file.
        try:
            cells = cells.as_times()
        except ValueError as error:
            raise ValueError(f"{expected}; convert it to them, since {error}") from None
    values: NDArray[Any] = cells.seconds if isinstance(cells, Times) else cells
    found = kind_text(cells.kind) if isinstance(cells, Times) else "numbers"
    if found != kind_text(kind) and (values == values).any():
        raise ValueError(f"{expected}, but it holds {found}; convert it as it was for fit")
    return values


def _some(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(map(repr, names[:most])) + (", ..." if len(names) > most else "")
