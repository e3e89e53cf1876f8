"""Lining up the rows of pandas objects by their indexes."""

from typing import Any

import numpy as np


def index_of(values: Any) -> Any:
    """A pandas object's index, or None."""
    return values.index if hasattr(values, "iloc") else None


def aligned(values: Any, index: Any, title: str) -> Any:
    """`values` with its rows in the order of `index`, where both have row labels that say so."""
    own = index_of(values)
    if own is None or index is None or len(own) != len(index) or own.equals(index):
        return values
    places = own.get_indexer(index) if own.is_unique and index.is_unique else np.array([-1])
    if places.min() >= 0 and not _is_default(own):
        return values.iloc[places]
    if places.min() < 0 and (_is_default(own) or _is_default(index)):
        return values  # One side has lost its labels, so only positions are left.
    problem = (
        "is numbered 0, 1, 2, ... and X has those labels in another order"
        if places.min() >= 0
        else "has other row labels than X"
    )
    raise ValueError(
        f"{title} {problem}, so it is not clear which row is which. Give it X's index, or pass "
        "arrays to match the rows by position"
    )


def _is_default(index: Any) -> bool:
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
