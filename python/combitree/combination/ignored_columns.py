"""Which columns of X no base model listens to, such as an id that every pipeline drops."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.cells import Categories
from combitree.data.sources import Source
from combitree.data.subsets import take_rows, with_column_of
from combitree.data.times import Times

_ROWS = (16, 256)  # Most columns show on a few rows, and the rest get more.
_COLUMNS_AT_ONCE = 32

Answer = Callable[[Any], NDArray[np.float64]]


def ignored_columns(
    models: Sequence[Answer], X: Any, source: Source, columns: list[int]
) -> list[int]:
    """Those of the columns whose cells can be swapped for others' without moving any answer."""
    random = np.random.default_rng(0)
    donors = {column: _distinct_rows(source, column) for column in columns}
    for count in _ROWS:
        for answer in models:
            rows, left = random.integers(source.rows, size=count), list[int]()
            for at in range(0, len(columns), _COLUMNS_AT_ONCE):
                some = {
                    c: random.choice(donors[c], count) for c in columns[at : at + _COLUMNS_AT_ONCE]
                }
                left += _unmoved(answer, X, rows, some)
            columns = left
    return columns


def _distinct_rows(source: Source, column: int) -> NDArray[np.intp]:
    """A row for each value, so that a rare one is tried as often as a common one."""
    cells = source.column(column)
    if isinstance(cells, Categories | Times):
        cells = cells.codes if isinstance(cells, Categories) else cells.seconds
    return np.unique(cells, return_index=True)[1]


def _unmoved(
    answer: Answer, X: Any, rows: NDArray[Any], donors: dict[int, NDArray[Any]]
) -> list[int]:
    """One call answers the rows twice as they are, and then once for each changed column."""
    blocks = np.tile(rows, (len(donors) + 2, 1))
    changed = take_rows(X, blocks.ravel())
    for block, (column, given) in enumerate(donors.items(), 2):
        others = blocks.copy()
        others[block] = given
        changed = with_column_of(changed, take_rows(X, others.ravel()), column)
    answers = np.nan_to_num(answer(changed)).reshape(len(blocks), -1)
    moves = np.abs(answers[1:] - answers[0]).max(axis=1)
    noise = 4 * moves[0] + 1e-6 * np.ptp(answers) + 1e-13 * np.abs(answers).max()
    return [column for column, move in zip(donors, moves[1:], strict=True) if move <= noise]
