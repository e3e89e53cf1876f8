"""What a combiner sees of an X that was meant for the base models."""

from typing import Any

import numpy as np

from combitree.data.cells import UnusableColumnError
from combitree.data.sources import NotATableError, Source, SparseSource, source_of
from combitree.data.subsets import count_rows


def table_for_combiner(X: Any) -> Source:
    """Documents, images and the like give a table of no columns, and so the global blend."""
    try:
        return source_of(X)
    except NotATableError:
        return source_of(np.empty((count_rows(X), 0)))


def usable_columns(source: Source) -> list[int] | None:
    """Those that a tree can split on, or None to leave it to the combiner."""
    if isinstance(source, SparseSource):
        return None
    usable = []
    for index in range(source.width):
        try:
            source.column(index)
            source.require_exact([index])
        except UnusableColumnError:
            continue
        usable.append(index)
    return usable


def table_for_copies(X: Any, source: Source) -> Source:
    """A table whose rows are equal where X's are."""
    if source.width:
        return source
    if isinstance(X, np.ndarray) and X.ndim > 2:
        return source_of(X.reshape(len(X), -1))
    texts = np.array(
        [repr(row) for row in np.asarray(X, object)]
        if hasattr(X, "__array__")
        else list(map(repr, X)),
        object,
    )
    return source_of(texts[:, None])
