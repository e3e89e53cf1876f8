"""Labels and sample weights."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.cells import factorize
from combitree.data.labels import LabelIndex, is_missing


def as_vector(values: Any, name: str, rows: int | None = None) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind in "US" and isinstance(values, list | tuple):
        array = np.asarray(values, dtype=object)  # Or a NaN among strings would become "nan".
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{name} should be a 1d array, one entry a row; got shape {array.shape}")
    if rows is not None and len(array) != rows:
        raise ValueError(f"{name} has {len(array)} entries, but X has {rows} rows")
    return array


def encode_labels(
    y: Any, rows: int | None = None, name: str = "y"
) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Return the sorted classes, and each row's position among them."""
    labels = as_vector(y, name, rows)
    if labels.dtype.kind in "iu" and len(labels) and 0 <= labels.min() <= labels.max() < 2**16:
        small = labels.astype(np.intp, copy=False)
        present = np.bincount(small) > 0  # Ten times quicker than sorting.
        codes = (np.cumsum(present, dtype=np.int32) - 1).take(small)
        return np.flatnonzero(present).astype(labels.dtype), codes
    if labels.dtype.kind == "O":
        cells = factorize(labels, name)
        labels, spread = np.fromiter(cells.labels, object), cells.codes
        missing = any(map(is_missing, cells.labels))
    else:
        spread, missing = None, bool((labels != labels).any())
    if missing:
        raise ValueError(f"{name} contains NaN or missing labels; drop those rows")
    try:
        classes, places = np.unique(labels, return_inverse=True)
    except TypeError:
        kinds = sorted({type(label).__name__ for label in labels})
        raise ValueError(f"{name} mixes labels of types {', '.join(kinds)}; use one type") from None
    codes = places.astype(np.int32)
    return classes, codes if spread is None else codes.take(spread)


def encode_classes(y: Any, rows: int, classes: Any) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """As `encode_labels`, for two or more classes. `classes` lists them all, if y lacks some."""
    known, labels = encode_labels(y, rows)
    if classes is not None:
        seen, known = known, encode_labels(classes)[0]
        places = list(map(LabelIndex(known, "y").find, seen))
        if None in places:
            stray = seen.tolist()[places.index(None)]
            raise ValueError(f"y has the label {stray!r}, which classes does not list")
        labels = np.array(places, np.int32).take(labels)
    if len(known) < 2:
        raise ValueError(f"y has only one class, {known.tolist()[0]!r}; there must be two or more")
    return known, labels


def check_weights(weights: Any, name: str, rows: int) -> NDArray[np.float64]:
    try:
        array = np.asarray(weights, dtype=np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold numbers") from None
    array = np.full(rows, array) if array.ndim == 0 else as_vector(array, name, rows)
    if not (np.isfinite(array) & (array >= 0)).all():
        raise ValueError(f"{name} must be finite and not negative")
    if not array.any():
        raise ValueError(f"{name} is all zero; at least one weight must be positive")
    return array


def numeric_target(y: Any, rows: int) -> NDArray[np.float64]:
    values = as_vector(y, "y", rows)
    if values.dtype.kind == "c":
        raise ValueError("Complex data not supported; y must hold real numbers")
    try:
        if values.dtype.kind not in "biufO":
            raise TypeError
        values = values.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise ValueError(
            f"y must hold real numbers, with none missing; got {values.dtype}. For labels, use a "
            "classifier such as CombinationTree"
        ) from None
    if rows and not -1e150 <= values.min() <= values.max() <= 1e150:
        row = int(np.argmin(np.abs(values) <= 1e150))
        raise ValueError(
            f"y contains NaN, infinity or a value beyond 1e150, first in row {row}; drop such rows"
        )
    return values


def evidence_weights(
    sample_weight: Any, rows: int, copies: Any = None
) -> NDArray[np.float64] | None:
    """The weights, scaled so that they sum to the effective number of independent rows (Kish).
    Only their ratios matter, and a row counts once with all its copies. None if all are 1."""
    weights = None
    if sample_weight is not None:
        weights = check_weights(sample_weight, "sample_weight", rows)
        # The last bits go, since they depend on the scale in which the weights came.
        bits = (weights / weights.max()).view(np.int64)
        weights = np.bitwise_and(bits + 2**11, -(2**12), out=bits).view(np.float64)
    if copies is None and (weights is None or weights.min() == 1):
        return None
    weights = np.ones(rows) if weights is None else weights
    totals = weights if copies is None else np.bincount(copies, weights)
    weights *= totals.sum() / np.square(totals).sum()
    return weights
