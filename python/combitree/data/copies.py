"""Rows that are copies of one another, as a bootstrap or oversampling makes them.

Rows can also agree by nature, where the features take few values. Copies are more common than those
values explain, and they always share their target.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.cells import Categories, UnusableColumnError
from combitree.data.sources import Source, SparseSource
from combitree.data.times import Times

# Fewer distinct rows than this, or more rows than this to each, are a table of few values.
_LEAST_DISTINCT, _MOST_EACH = 64, 32
# Unless they are measurements: so many columns of fractions, each of which tells most rows apart.
_LEAST_MEASURES, _LEAST_MEASURED = 2, 16
# Rows are copies if their targets differ less than this share of how often chance would have it,
# and chance would have had it at least so many times.
_MOST_DISCORD, _LEAST_EXPECTED = 0.25, 3
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def find_copies(source: Source, target: NDArray[Any]) -> NDArray[np.intp] | None:
    """For each row, the first row that it is a copy of, or itself. None if there are no copies."""
    rows = source.rows
    if rows <= _LEAST_MEASURED:
        return None
    size = 2000 + int(16 * rows**0.5)  # Enough to hold a hundred pairs from a bootstrap.
    sample = np.arange(rows)
    if size < rows:
        sample = np.sort(np.random.default_rng(0).choice(rows, size, replace=False, shuffle=False))
    if isinstance(source, SparseSource):
        keys = source.matrix @ np.random.default_rng(0).random(source.width)
        return None if _copies(keys[sample], target[sample]) is None else _copies(keys, target)
    keys, columns = np.zeros(len(sample), np.uint64), dict[int, NDArray[np.float64]]()
    for index in range(source.width):
        try:
            values = _values(source, index, sample)
        except UnusableColumnError:
            continue
        # A copy may have been given an id or a time stamp of its own.
        if not ((values == np.floor(values)).all() and _all_differ(values)):
            keys, columns[index] = _mixed(keys, values), values
            if len(columns).bit_count() == 1 and _all_differ(keys):
                return None
    measured = _are_measured(keys, columns.values())
    first = _copies(keys, target[sample], measured)
    if first is None or _agree_by_chance(keys, columns.values()):
        return None
    if len(sample) == rows:
        return first
    keys = np.zeros(rows, np.uint64)
    for index in columns:
        keys = _mixed(keys, _values(source, index, slice(None)))
    return _copies(keys, target, measured)


def _are_measured(keys: NDArray[Any], columns: Iterable[NDArray[np.float64]]) -> bool:
    firsts = np.unique(keys, return_index=True)[1]
    measures = (values[firsts] for values in columns if (values > np.floor(values)).any())
    return sum(2 * len(np.unique(own)) > len(firsts) for own in measures) >= _LEAST_MEASURES


def _values(source: Source, index: int, rows: Any) -> NDArray[np.float64]:
    cells = source.column(index)
    if isinstance(cells, Categories | Times):
        cells = cells.codes if isinstance(cells, Categories) else cells.seconds
    return np.array(cells[rows], np.float64)


def _mixed(keys: NDArray[Any], values: NDArray[np.float64]) -> NDArray[Any]:
    """A hash of each row's values so far."""
    keys = (keys ^ values.view(np.uint64)) * _MIXER
    return keys ^ keys >> np.uint64(29)


def _agree_by_chance(keys: NDArray[Any], columns: Iterable[NDArray[np.float64]]) -> bool:
    """True if rows agree about as often as independent columns of few values would make them."""

    def agreement(values: NDArray[Any]) -> tuple[int, float]:
        counts = np.unique(values, return_counts=True)[1]
        return len(counts), float(counts @ (counts - 1.0)) / len(keys) ** 2

    distinct, found = agreement(keys)
    counts, chances = zip(*map(agreement, columns), strict=True)
    return 2 * max(counts) < distinct and found < 2 * float(np.prod(chances))


def _all_differ(values: NDArray[Any]) -> bool:
    ordered = np.sort(values)
    return bool((ordered[1:] != ordered[:-1]).all())


def _copies(
    keys: NDArray[Any], target: NDArray[Any], measured: bool = False
) -> NDArray[np.intp] | None:
    """Sets of like size are judged together, so that one large natural set hides no copies."""
    _, firsts, sets, sizes = np.unique(keys, True, True, True)
    least = _LEAST_MEASURED if measured else max(_LEAST_DISTINCT, len(keys) / _MOST_EACH)
    if not least <= len(sizes) < len(keys):
        return None
    _, labels, counts = np.unique(target, return_inverse=True, return_counts=True)
    first, own = firsts[sets], np.arange(len(keys))
    later, kind = first != own, np.log2(sizes).astype(np.intp)[sets]
    discord = np.bincount(kind, labels != labels[first])
    expected = np.bincount(kind, later * (1 - counts[labels[first]] / len(keys)))
    copied = discord < _MOST_DISCORD * expected
    if expected[copied].sum() < _LEAST_EXPECTED:
        return None
    return np.where(copied[kind], first, own)
