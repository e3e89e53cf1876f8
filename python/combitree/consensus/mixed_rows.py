"""New rows in the user's own type of table, made only of cells that it already holds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.subsets import take_rows

Rows = NDArray[np.intp]


def mixed_rows(X: Any, base: Rows, donors: dict[int, Rows]) -> Any:
    """The rows `base` of X, but with column j taken from the rows donors[j]."""
    if hasattr(X, "iloc"):
        import pandas as pd

        parts = (X.iloc[donors.get(j, base), [j]] for j in range(X.shape[1]))
        return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    if hasattr(X, "tocsr"):
        return _mixed_sparse(X, base, donors)
    import narwhals as nw

    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        columns = [frame.get_column(frame.columns[j])[rows] for j, rows in donors.items()]
        return frame[base].with_columns(*columns).to_native()
    array = np.asarray(X, dtype=object) if isinstance(X, list | tuple) else np.asanyarray(X)
    mixed = array[base]
    for j, rows in donors.items():
        mixed[:, j] = array[rows, j]
    return mixed.tolist() if isinstance(X, list | tuple) else mixed


def donors_of(cells: NDArray[np.float64], base: Rows) -> Rows:
    """`cells` is a column's real cells and then one for each of `base`. Returns a real row that has
    each of those: its own if it can, since rare categories all read as missing."""
    real, new = np.split(cells, [len(cells) - len(base)])
    order = np.argsort(real, kind="stable")
    found = order[np.searchsorted(real[order], new).clip(max=len(real) - 1)]
    return np.where((new == real[base]) | (np.isnan(new) & np.isnan(real[base])), base, found)


def _mixed_sparse(X: Any, base: Rows, donors: dict[int, Rows]) -> Any:
    own, by_column = take_rows(X, base).tocoo(), X.tocsc()
    stays = ~np.isin(own.col, list(donors))
    parts = [(own.data[stays], own.row[stays], own.col[stays])]
    for j, rows in donors.items():
        cells = by_column[:, [j]].toarray().ravel()[rows]
        stored = np.flatnonzero(cells).astype(own.row.dtype)
        parts.append((cells[stored], stored, np.full_like(stored, j)))
    data, row, column = map(np.concatenate, zip(*parts, strict=True))
    return type(own)((data, (row, column)), shape=own.shape).tocsr()
