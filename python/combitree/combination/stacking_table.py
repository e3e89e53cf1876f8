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
    if source.floats is not None or isinstance(source, SparseSource):
        return None
    usable = []
    for index in range(source.width):
        try:
            source.column(index)
        except UnusableColumnError:
            continue
        usable.append(index)
    return usable
