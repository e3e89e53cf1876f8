"""Arrays, sparse matrices and data frames behind one interface: rows, names and columns."""

import sys
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.cells import (
    Categories,
    UnusableColumnError,
    as_floats,
    factorize,
    from_array,
    from_objects,
    unusable,
)

SparseCells = tuple[NDArray[Any], NDArray[Any]]  # Rows and their values.
Cells = NDArray[Any] | Categories | SparseCells


_SPARSE_BIN_BYTES = 128 << 20
_LEAST_SPARSE_COLUMNS = 100
_FEW_ROWS = 500  # Up to here, a Python loop is quicker than starting a query.


class NotATableError(ValueError):
    """X does not have rows and columns."""


class Source:
    rows: int
    width: int
    names: list[str] | None = None
    default_names = False  # True for the 0, 1, ... of pandas, which may be only positions.
    floats: NDArray[Any] | None = None  # The whole table, if the core can read it in place.

    def column(self, index: int) -> Cells:
        raise NotImplementedError

    def categories(self, index: int) -> Categories:
        """The column read as category labels, whatever its type."""
        raise NotImplementedError

    def worth_splitting(self) -> list[int] | None:
        """The columns to offer a search by default, or None for all."""
        return None

    def name_columns(self, feature_names: Any) -> None:
        """Give names to a table that has none of its own. None changes nothing."""
        if feature_names is None:
            return
        names = _unique_names(list(np.atleast_1d(feature_names)))
        if len(names) != self.width:
            raise ValueError(
                f"feature_names has {len(names)} names, but X has {self.width} columns"
            )
        if self.names not in (None, names):
            raise ValueError(
                "X has column names of its own; rename those, and leave out feature_names"
            )
        self.names = names

    def positions(self, columns: Any, argument: str) -> list[int]:
        """The ascending positions of one column or several, each given by name or position."""
        place = {name: index for index, name in enumerate(self.names or ())}
        found = set()
        several = isinstance(columns, Iterable) and not isinstance(columns, str)
        for column in columns if several else [columns]:
            is_position = isinstance(column, int | np.integer) and not isinstance(column, bool)
            if is_position and -self.width <= column < self.width:
                found.add(int(column) % self.width)
            elif isinstance(column, str) and column in place:
                found.add(place[column])
            else:
                raise ValueError(
                    f"{argument} has {column!r}, which is not a column of X; give "
                    f"{'names or ' * bool(place)}positions below {self.width}"
                )
        return sorted(found)

    def title(self, index: int) -> str:
        return f"column {index if self.names is None else repr(self.names[index])} of X"


class ArraySource(Source):
    def __init__(self, X: Any) -> None:
        array = _from_rows(X) if isinstance(X, list | tuple) else np.asarray(X)
        if array.ndim != 2:
            raise NotATableError(
                f"X must be a 2-D table of rows and features; got {type(X).__name__} of shape "
                f"{array.shape}. Reshape your data: X.reshape(-1, 1) for one feature, or "
                "X.reshape(1, -1) for one row"
            )
        if isinstance(X, np.ma.MaskedArray) and X.mask.any():
            array = np.where(X.mask, np.nan, array if array.dtype.kind == "f" else X.astype(object))
        self.array = array
        self.rows, self.width = array.shape
        if array.dtype.kind == "f":
            self.floats = self.array = as_floats(array, "X")

    def column(self, index: int) -> Cells:
        return from_array(self.array[:, index], self.title(index))

    def categories(self, index: int) -> Categories:
        return factorize(self.array[:, index], self.title(index))


class SparseSource(Source):
    def __init__(self, X: Any) -> None:
        if X.ndim != 2:
            raise ValueError(f"X must be a 2-D table of rows and features; got shape {X.shape}")
        self.rows, self.width = X.shape
        self.matrix = X.tocsc()
        if not self.matrix.has_canonical_format:
            self.matrix = self.matrix.copy()
            self.matrix.sum_duplicates()

    def worth_splitting(self) -> list[int] | None:
        """Bins take two bytes a cell, zeros included, so only the fullest columns get them."""
        budget = max(_SPARSE_BIN_BYTES, self.matrix.data.nbytes + self.matrix.indices.nbytes)
        most = max(_LEAST_SPARSE_COLUMNS, budget // (2 * max(self.rows, 1)))
        if self.width <= most:
            return None
        return sorted(np.argsort(-np.diff(self.matrix.indptr), kind="stable")[:most].tolist())

    def column(self, index: int) -> Cells:
        stored = slice(*self.matrix.indptr[index : index + 2])
        return self.matrix.indices[stored], as_floats(self.matrix.data[stored], self.title(index))

    def categories(self, index: int) -> Categories:
        return factorize(self.matrix[:, [index]].toarray().ravel(), self.title(index))


class PandasSource(Source):
    """Read directly: narwhals would add more to a one-row prediction than all the rest costs."""

    def __init__(self, X: Any) -> None:
        self.frame = X
        self.rows, self.width = X.shape
        self.labels = X.columns.tolist()
        self.names = _unique_names([f"x{v}" if isinstance(v, int) else v for v in self.labels])
        self.default_names = self.labels == list(range(self.width))

    def column(self, index: int) -> Cells:
        series, title = self.frame[self.labels[index]], self.title(index)
        dtype = series.dtype
        if dtype.name == "category":
            return Categories(series.array.codes, dtype.categories.tolist())
        if dtype.kind in "bOUS":
            cells = self.categories(index)
            return from_objects(cells, title)
        if dtype.kind not in "iuf":
            raise UnusableColumnError(unusable(title, dtype))
        if isinstance(dtype, np.dtype):
            return as_floats(series.to_numpy(), title)
        as_floats(np.asarray(series.dropna()), title)  # Checks integers before they are rounded.
        return series.to_numpy(np.float64, na_value=np.nan)

    def categories(self, index: int) -> Categories:
        try:
            codes, labels = self.frame[self.labels[index]].factorize()
        except (TypeError, NotImplementedError):
            raise UnusableColumnError(unusable(self.title(index), "nested values")) from None
        return Categories(codes, labels.tolist())


class FrameSource(Source):
    """polars, pyarrow, and any other frame that narwhals knows."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame
        self.rows, self.width = frame.shape
        self.names = _unique_names(frame.columns)

    def column(self, index: int) -> Cells:
        import narwhals as nw

        series, title = self._series(index), self.title(index)
        dtype = series.dtype
        if dtype.is_integer() and series.null_count():
            as_floats(series.drop_nulls().to_numpy(), title)  # As for pandas.
        if dtype.is_integer() or dtype.is_float():
            return as_floats(series.to_numpy(), title)
        if dtype in (nw.String, nw.Categorical, nw.Enum, nw.Boolean):
            return self.categories(index)
        if dtype == nw.Decimal or series.null_count() == self.rows:
            return series.cast(nw.Float64).to_numpy()
        raise UnusableColumnError(unusable(title, dtype))

    def categories(self, index: int) -> Categories:
        import narwhals as nw

        series = self._series(index)
        if self.rows <= _FEW_ROWS:
            return factorize(np.fromiter(series.to_list(), object), self.title(index))
        if series.dtype in (nw.Categorical, nw.Enum):
            series = series.cast(nw.String)
        labels = series.drop_nulls().unique().to_list()
        if not labels:
            return Categories(np.full(self.rows, -1), [])
        codes = series.replace_strict(labels, list(range(len(labels))), return_dtype=nw.Int32)
        return Categories(codes.fill_null(-1).to_numpy(), labels)

    def _series(self, index: int) -> Any:
        assert self.names is not None
        return self.frame.get_column(self.names[index])


def _from_rows(rows: Any) -> NDArray[Any]:
    """Through objects, so that the numbers in rows that also have text stay numbers."""
    try:
        array = np.asarray(rows, dtype=object)
    except ValueError:
        raise NotATableError("X must be a 2-D table, but its rows differ in shape") from None
    kinds = set(map(type, array.flat)) if array.ndim == 2 else set()
    return array.astype(np.float64) if kinds <= {float, np.float64} and kinds else array


def _unique_names(labels: list[Any]) -> list[str]:
    names = list(map(str, labels))
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise ValueError(f"X has more than one column named {repeated[0]!r}; rename or drop one")
    return names


def source_of(X: Any) -> Source:
    if isinstance(X, Source):
        return X
    if isinstance(X, np.ndarray | list | tuple):
        return ArraySource(X)
    # A library that was never imported cannot have made X.
    if "pandas" in sys.modules and isinstance(X, sys.modules["pandas"].DataFrame):
        return PandasSource(X)
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(X):
        return SparseSource(X)
    import narwhals as nw

    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("X is a lazy frame; collect it first")
    return FrameSource(frame) if isinstance(frame, nw.DataFrame) else ArraySource(X)
