"""The one place that turns a user's table into the core's columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.data.cells import Categories, is_missing
from combitree.data.sources import Cells, Source, source_of


@dataclass(frozen=True)
class Schema:
    """What a tree's feature indices and category codes mean.

    names: one per feature. If not `named`, they are x0, x1, ... and X is read by position.
    categories: the sorted labels of each categorical feature; a label's code is its position.
    """

    names: tuple[str, ...]
    categories: dict[int, tuple[str, ...]]
    named: bool = True

    @classmethod
    def unnamed(cls, width: int, categories: dict[int, tuple[str, ...]] | None = None) -> "Schema":
        return cls(tuple(f"x{index}" for index in range(width)), categories or {}, named=False)

    def table(self, X: Any, features: Sequence[int]) -> _core.Table:
        """Read `features` from X: by name where both sides have names, and else by position."""
        source = source_of(X)
        places = self._places(source, features)
        if source.floats is not None and not self.categories:
            return _core.Table(source.floats)
        columns = {f: self._cells(source, f, at) for f, at in zip(features, places, strict=True)}
        return _core.Table(source.rows, len(self.names), columns)

    def keeping(self, features: Iterable[int]) -> "Schema":
        """Without the labels of the other features, which a model has no reason to hold."""
        kept = set(features)
        return replace(self, categories={f: v * (f in kept) for f, v in self.categories.items()})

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

    def _cells(self, source: Source, feature: int, place: int) -> Any:
        if feature in self.categories:
            return self._category_codes(source, feature, place)
        cells = source.column(place)
        if not isinstance(cells, Categories):
            return cells
        for label in cells.labels:
            if isinstance(label, str | bytes):
                raise ValueError(
                    f"{source.title(place)} holds text, such as {label!r}, but the model "
                    "expects numbers there; convert the column to numbers"
                )
        return cells.as_numbers()

    def _category_codes(self, source: Source, feature: int, place: int) -> NDArray[np.int32]:
        cells, known = source.categories(place), self._codes[feature]
        numbers = [v for v in cells.labels if isinstance(v, Real) and not is_missing(v)]
        words = bool(numbers) and all(
            label[:1].isalpha() and label not in ("False", "True") for label in known
        )
        if known and words and not isinstance(source.column(place), Categories):
            raise ValueError(
                f"{source.title(place)} holds numbers, such as {numbers[0]}, but the model expects "
                f"its categories there: {_some(self.categories[feature])}"
            )
        return cells.coded_as(known)

    @cached_property
    def _codes(self) -> dict[int, dict[str, int]]:
        return {
            feature: {label: code for code, label in enumerate(labels)}
            for feature, labels in self.categories.items()
        }


def learn_schema(
    X: Any,
    features: Iterable[int] | None = None,
    least_weight: float = 0,
    weights: NDArray[np.float64] | None = None,
) -> tuple[Schema, _core.Table]:
    """Find X's names and categories, and read `features` of it (by default all).

    A category whose rows weigh less than `least_weight` is treated as never seen, so that a model
    does not keep the contents of a column of IDs or free text.
    """
    source = source_of(X)
    categories: dict[int, tuple[str, ...]] = {}
    if source.floats is not None and features is None:
        table = _core.Table(source.floats)
    else:
        columns: dict[int, Cells] = {}
        for index in range(source.width) if features is None else features:
            cells = columns[index] = source.column(index)
            if isinstance(cells, Categories):
                labels = cells.common_labels(least_weight, weights)
                columns[index] = cells.coded_as({v: code for code, v in enumerate(labels)})
                categories[index] = tuple(labels)
        table = _core.Table(source.rows, source.width, columns)
    if source.names is None:
        return Schema.unnamed(source.width, categories), table
    return Schema(tuple(source.names), categories), table


def _some(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(map(repr, names[:most])) + (", ..." if len(names) > most else "")
