"""Arrays, sparse matrices and data frames behind one interface: rows, names and columns."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.data.cells import (
    Categories,
    Dense,
    UnusableColumnError,
    as_numbers,
    factorize,
    from_array,
    from_objects,
    unusable,
)
from combitree.data.times import Times

_FEW_COLUMNS = 16  # Up to here, looking cells up in their rows beats transposing.
_FEW_ROWS = 500  # Up to here, a Python loop is quicker than starting a query.


class NotATableError(ValueError):
    """X does not have rows and columns."""


class Source:
    rows: int
    width: int
    names: list[str] | None = None
    default_names = False  # True for the 0, 1, ... of pandas, which may be only positions.

    def column(self, index: int) -> Dense:
        raise NotImplementedError

    def categories(self, index: int) -> Categories:
        """The column read as category labels, whatever its type."""
        raise NotImplementedError

    def whole(self, features: Sequence[int] | None) -> _core.Table | None:
        """All columns at once, if all are numbers that the core can read in place. `features` are
        those that will be routed by, or None for a table to learn from."""
        return None

    def require_exact(self, features: Iterable[int] | None) -> None:
        """Refuse integers that a float cannot tell from their neighbours."""
        for index in range(self.width) if features is None else features:
            least, most = self._integer_range(index) or (0, 0)
            if max(-int(least), int(most)) > 2**53:
                raise UnusableColumnError(
                    f"{self.title(index)} holds integers above 2^53, which thresholds cannot tell "
                    "apart. Subtract an offset, or convert it to float if rounding is harmless, "
                    "or to strings if it is an ID"
                )

    def _integer_range(self, index: int) -> tuple[Any, Any] | None:
        """A column's least and greatest value, if it has 64-bit integers."""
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

    def whole(self, features: Sequence[int] | None) -> _core.Table | None:
        return _core.Table(as_numbers(self.array, "X")) if self.array.dtype.kind in "iuf" else None

    def column(self, index: int) -> Dense:
        return from_array(self.array[:, index], self.title(index))

    def categories(self, index: int) -> Categories:
        return factorize(self.array[:, index], self.title(index))

    def _integer_range(self, index: int) -> tuple[Any, Any] | None:
        return _range_of(self.array[:, index]) if _is_long(self.array.dtype) else None


class SparseSource(Source):
    def __init__(self, X: Any) -> None:
        if X.ndim != 2:
            raise ValueError(f"X must be a 2-D table of rows and features; got shape {X.shape}")
        self.rows, self.width = X.shape
        self.matrix = X if X.format in ("csr", "csc") else X.tocsr()
        if not self.matrix.has_canonical_format:
            self.matrix = self.matrix.copy()
            self.matrix.sum_duplicates()

    def whole(self, features: Sequence[int] | None) -> _core.Table:
        matrix = self.matrix.tocsc() if len(features or ()) > _FEW_COLUMNS else self.matrix
        cells = matrix.indptr, matrix.indices, as_numbers(matrix.data, "X")
        return _core.Table(self.rows, self.width, matrix.format == "csr", *cells)

    def column(self, index: int) -> Dense:
        return as_numbers(self.matrix[:, [index]].toarray().ravel(), self.title(index))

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

    def column(self, index: int) -> Dense:
        series, title = self.frame[self.labels[index]], self.title(index)
        dtype = series.dtype
        if dtype.name == "category":
            return Categories(series.array.codes, dtype.categories.tolist())
        if dtype.name.startswith("period"):
            return Times.of(series.dt.start_time.to_numpy())
        if dtype.kind in "Mm" and not dtype.name.endswith("[pyarrow]"):
            zoned = getattr(dtype, "tz", None) is not None
            return Times.of((series.dt.tz_convert(None) if zoned else series).to_numpy(), zoned)
        if dtype.kind in "bOUSMm":
            cells = self.categories(index)
            return from_objects(cells, title)
        if dtype.kind not in "iuf":
            raise UnusableColumnError(unusable(title, dtype))
        if isinstance(dtype, np.dtype):
            return as_numbers(series.to_numpy(), title)
        return series.to_numpy(np.float64, na_value=np.nan)

    def categories(self, index: int) -> Categories:
        try:
            codes, labels = self.frame[self.labels[index]].factorize()
        except (TypeError, NotImplementedError):
            raise UnusableColumnError(unusable(self.title(index), "nested values")) from None
        return Categories(codes, labels.tolist())

    def _integer_range(self, index: int) -> tuple[Any, Any] | None:
        series = self.frame[self.labels[index]]
        return _range_of(series.dropna()) if _is_long(series.dtype) else None


class FrameSource(Source):
    """polars, pyarrow, and any other frame that narwhals knows."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame
        self.rows, self.width = frame.shape
        self.names = _unique_names(frame.columns)

    def column(self, index: int) -> Dense:
        import narwhals as nw

        series, title = self._series(index), self.title(index)
        dtype = series.dtype
        if dtype in (nw.Date, nw.Datetime, nw.Duration):
            return Times.of(series.to_numpy(), getattr(dtype, "time_zone", None) is not None)
        if dtype.is_integer() or dtype.is_float():
            return as_numbers(series.to_numpy(), title)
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

    def _integer_range(self, index: int) -> tuple[Any, Any] | None:
        series = self._series(index)
        return _range_of(series.drop_nulls()) if series.dtype.is_integer() else None

    def _series(self, index: int) -> Any:
        assert self.names is not None
        return self.frame.get_column(self.names[index])


def _is_long(dtype: Any) -> bool:
    return dtype.kind in "iu" and getattr(dtype, "itemsize", 8) == 8


def _range_of(values: Any) -> tuple[Any, Any] | None:
    return (values.min(), values.max()) if len(values) else None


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
