"""Rows and columns of a user's X, in its own type."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def take_rows(X: Any, rows: NDArray[np.intp]) -> Any:
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    if hasattr(X, "tocsr"):
        return (X if X.format in ("csr", "csc") else X.tocsr())[rows]
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    import narwhals as nw

    frame = nw.from_native(X, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(frame, nw.DataFrame | nw.Series):
        return frame[rows].to_native()
    return np.asanyarray(X)[rows]


def take_columns(frame: Any, places: list[int]) -> Any:
    if hasattr(frame, "iloc"):
        return frame.iloc[:, places]
    import narwhals as nw

    return nw.from_native(frame, eager_only=True)[:, places].to_native()


def with_column_of(X: Any, other: Any, place: int) -> Any:
    """A copy of X that has one column of `other`, a table of the same shape and type."""
    if hasattr(X, "iloc"):
        X = X.copy()
        X.isetitem(place, other.iloc[:, place].array)
        return X
    if hasattr(X, "tocsr"):
        taken = (np.arange(X.shape[1]) == place)[None]
        return (X.multiply(~taken) + other.multiply(taken)).asformat(X.format)
    if isinstance(X, list):
        return [[*a[:place], b[place], *a[place + 1 :]] for a, b in zip(X, other, strict=True)]
    if isinstance(X, np.ndarray):
        X = X.copy()
        X[:, place] = other[:, place]
        return X
    import narwhals as nw

    frame, donor = (nw.from_native(each, eager_only=True) for each in (X, other))
    return frame.with_columns(donor.get_column(donor.columns[place])).to_native()


def count_rows(X: Any) -> int:
    if hasattr(X, "shape") and len(X.shape):
        return int(X.shape[0])
    try:
        return len(X if hasattr(X, "__len__") else np.asarray(X))
    except TypeError:
        raise TypeError(
            f"X must be a table or a sequence of rows; got {type(X).__name__}"
        ) from None
