"""One column's cells, as numbers, times or categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.labels import LabelIndex, is_missing, label_text
from combitree.data.times import TIME_TYPES, Times


class UnusableColumnError(ValueError):
    """The column holds neither numbers, times nor categories."""


@dataclass(frozen=True)
class Categories:
    """Row i holds labels[codes[i]], or is missing if its code is negative."""

    codes: NDArray[Any]
    labels: list[Any]

    def coded_as(self, known: LabelIndex) -> NDArray[Any]:
        """Each row's position in `known`: -1 if missing, and one past the last if not there."""
        places = (-1 if is_missing(label) else known.find(label) for label in self.labels)
        return self._recoded([len(known.texts) if at is None else at for at in places])

    def learnt(self, least_rows: int, counted: Any = None) -> tuple[list[str], NDArray[Any]]:
        """The labels that so many of the `counted` rows have, as sorted text, and each row's
        position among them. A rarer label counts as missing."""
        codes = self.codes if counted is None else self.codes[counted]
        rows: dict[str, int] = {}
        counts = np.bincount(codes[codes >= 0], minlength=len(self.labels)).tolist()
        texts = [None if is_missing(label) else label_text(label) for label in self.labels]
        for text, count in zip(texts, counts, strict=True):
            if text is not None:
                rows[text] = rows.get(text, 0) + count
        common = sorted(text for text, count in rows.items() if count >= least_rows)
        place: dict[str | None, int] = {text: code for code, text in enumerate(common)}
        return common, self._recoded([place.get(text, -1) for text in texts])

    def as_numbers(self) -> NDArray[np.float64]:
        numbers = [np.nan if is_missing(label) else float(label) for label in self.labels]
        return np.array([*numbers, np.nan])[self.codes]

    def as_times(self) -> Times:
        cells = [None if is_missing(label) or label == "" else label for label in self.labels]
        times = Times.of_objects(cells)
        return Times(np.append(times.seconds, np.nan)[self.codes], times.kind)

    def _recoded(self, codes: Sequence[int]) -> NDArray[Any]:
        narrowest = np.min_scalar_type(-max([0, *codes]) - 1)
        return np.array([*codes, -1], narrowest)[self.codes]


Dense = NDArray[Any] | Categories | Times


def as_numbers(array: NDArray[Any], name: str) -> NDArray[Any]:
    """In a type that the core reads in place, without a copy where it is one already."""
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "biuf":
        raise UnusableColumnError(unusable(name, array.dtype))
    if kind == "b":
        return array.astype(np.uint8)
    if kind == "f" and size not in (4, 8):
        return array.astype(np.float32 if size < 4 else np.float64)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def unusable(name: str, dtype: Any) -> str:
    return (
        f"{name} holds {dtype}, which a tree cannot split on. Use numbers, strings, booleans, "
        "categories, dates or durations"
    )


def factorize(array: NDArray[Any], name: str) -> Categories:
    if array.dtype.kind == "b":
        return Categories(array.view(np.uint8).clip(max=1).view(np.int8), [False, True])
    if array.dtype.kind in "iuf":
        labels, codes = np.unique(array, return_inverse=True)
        return Categories(codes, list(labels))
    seen: dict[Any, int] = {}
    try:
        found = [seen.setdefault(cell, len(seen)) for cell in array.tolist()]
    except TypeError as error:
        raise UnusableColumnError(unusable(name, f"objects of an {error}")) from None
    return Categories(np.array(found, np.int32), list(seen))


def from_objects(cells: Categories, name: str) -> Dense:
    """Python objects are categories if any is text or boolean, and else numbers or times."""
    kinds = {type(label) for label in cells.labels if not is_missing(label)}
    if kinds and all(issubclass(kind, TIME_TYPES) for kind in kinds):
        try:
            return cells.as_times()
        except ValueError as error:
            raise UnusableColumnError(f"{name} cannot be split on: {error}") from None
    textual = (str, bytes, bool, np.bool_)
    for kind in kinds:
        if not issubclass(kind, (*textual, Real, Decimal)):
            raise UnusableColumnError(unusable(name, f"{kind.__name__} objects"))
    if any(issubclass(kind, textual) for kind in kinds):
        return cells
    try:
        return cells.as_numbers()
    except OverflowError:
        raise UnusableColumnError(unusable(name, "integers beyond any float")) from None


def from_array(array: NDArray[Any], name: str) -> Dense:
    if array.dtype.kind in "bUST":
        return factorize(array, name)
    if array.dtype.kind == "O":
        return from_objects(factorize(array, name), name)
    return Times.of(array) if array.dtype.kind in "Mm" else as_numbers(array, name)
