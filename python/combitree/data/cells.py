"""One column's cells, as numbers or as categories."""

from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A column of booleans often comes back as 0 and 1, or the reverse.
_TWINS = {"False": "0", "True": "1", "0": "False", "1": "True"}


class UnusableColumnError(ValueError):
    """The column holds neither numbers nor categories."""


@dataclass(frozen=True)
class Categories:
    """Row i holds labels[codes[i]], or is missing if its code is negative."""

    codes: NDArray[Any]
    labels: list[Any]

    def coded_as(self, known: dict[str, int]) -> NDArray[np.int32]:
        """Each row's code in `known`: -1 if missing, and len(known) if its label is not there."""

        def code_of(label: Any) -> int:
            text = label_text(label)
            return known.get(text, known.get(_TWINS.get(text, text), len(known)))

        codes = [-1 if is_missing(label) else code_of(label) for label in self.labels]
        return np.array([*codes, -1], np.int32).take(self.codes)

    def as_numbers(self) -> NDArray[np.float64]:
        numbers = [np.nan if is_missing(label) else float(label) for label in self.labels]
        return np.array([*numbers, np.nan]).take(self.codes)

    def common_labels(self, least_weight: float, weights: NDArray[np.float64] | None) -> list[str]:
        """The labels whose rows weigh at least so much, as sorted text."""
        totals = np.bincount(self.codes.astype(np.intp) + 1, weights, len(self.labels) + 1)[1:]
        common = (self.labels[code] for code in np.flatnonzero(totals >= least_weight))
        return sorted({label_text(label) for label in common if not is_missing(label)})


def label_text(label: Any) -> str:
    """Categories are matched as text, so 1, 1.0 and "1" agree however a library stored them."""
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)


def is_missing(cell: Any) -> bool:
    try:
        return cell is None or bool(cell != cell)
    except TypeError:  # pandas.NA has no truth value.
        return True


def as_floats(array: NDArray[Any], name: str) -> NDArray[Any]:
    """float32 or float64, without a copy where it is one already."""
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "biuf":
        raise UnusableColumnError(unusable(name, array.dtype))
    if kind in "iu" and size == 8 and array.size:
        _require_exact(max(int(array.max()), -int(array.min())), name)
    narrow = size <= 2 or (kind == "f" and size == 4)
    return array.astype(np.float32 if narrow else np.float64, copy=False)


def unusable(name: str, dtype: Any) -> str:
    return (
        f"{name} holds {dtype}, which a tree cannot split on. Use numbers, strings, booleans or "
        "categories; turn a date or a duration into a number, such as days since a fixed date"
    )


def _require_exact(largest: int, name: str) -> None:
    if largest > 2**53:
        raise UnusableColumnError(
            f"{name} holds integers above 2^53, which thresholds cannot tell apart. Subtract an "
            "offset, or convert it to float if rounding is harmless, or to strings if it is an ID"
        )


def factorize(array: NDArray[Any], name: str) -> Categories:
    if array.dtype.kind == "b":
        return Categories(array.view(np.uint8).clip(max=1), [False, True])
    if array.dtype.kind in "iuf":
        labels, codes = np.unique(array, return_inverse=True)
        return Categories(codes, list(labels))
    seen: dict[Any, int] = {}
    try:
        found = [seen.setdefault(cell, len(seen)) for cell in array.tolist()]
    except TypeError as error:
        raise UnusableColumnError(unusable(name, f"objects of an {error}")) from None
    return Categories(np.array(found, np.int32), list(seen))


def from_objects(cells: Categories, name: str) -> NDArray[Any] | Categories:
    """Python objects are numbers if all of them are, and categories if any is text or boolean."""
    present = [label for label in cells.labels if not is_missing(label)]
    kinds = set(map(type, present))
    textual = (str, bytes, bool, np.bool_)
    for kind in kinds:
        if not issubclass(kind, (*textual, Real, Decimal)):
            raise UnusableColumnError(unusable(name, f"{kind.__name__} objects"))
    if any(issubclass(kind, textual) for kind in kinds):
        return cells
    integers = (abs(int(v)) for v in present if isinstance(v, int | np.integer))
    _require_exact(max(integers, default=0), name)
    return cells.as_numbers()


def from_array(array: NDArray[Any], name: str) -> NDArray[Any] | Categories:
    if array.dtype.kind in "bUST":
        return factorize(array, name)
    if array.dtype.kind == "O":
        return from_objects(factorize(array, name), name)
    return as_floats(array, name)
