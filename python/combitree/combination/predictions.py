"""The models' predictions in every form that they arrive in. The core checks the values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.combination.outputs import Outputs
from combitree.data.alignment import aligned, index_of
from combitree.data.cells import as_numbers
from combitree.data.labels import label_text


@dataclass(frozen=True)
class Predictions:
    """members: for each model a (rows, width) array, or (rows,) for its only or its second column.
    columns: for each model that came as a data frame, the names of those columns.
    """

    names: list[str]
    width: int
    members: list[NDArray[Any]]
    columns: list[list[str] | None]


def default_names(count: int) -> list[str]:
    return [f"model {index}" for index in range(count)]


def read_predictions(
    given: Any,
    rows: int,
    outputs: Outputs,
    index: Any = None,
    fitted: list[str] | None = None,
    fitted_columns: Sequence[list[str] | None] | None = None,
) -> Predictions:
    """`index` is X's, if it has one. `fitted` and `fitted_columns` are what fit saw, to match."""
    if _is_list_of_rows(given, rows, outputs):
        given = _numbers(given, outputs.argument)
    if isinstance(given, np.ndarray) or not (
        isinstance(given, Mapping | list | tuple) or _columns_of(given) is not None
    ):
        array = _stacked(given, rows, outputs)
        names = _in_order(array.shape[1], outputs, fitted)
        return Predictions(names, outputs.width, list(array.swapaxes(0, 1)), [None] * len(names))
    if index is None and isinstance(given, Mapping | list | tuple):
        indexes = map(index_of, given.values() if isinstance(given, Mapping) else given)
        index = next((each for each in indexes if each is not None), None)
    is_frame = not isinstance(given, Mapping | list | tuple)
    given = (
        _models_of_frame(given, index, outputs, fitted)
        if is_frame
        else _named(given, outputs, fitted)
    )
    if isinstance(given, Mapping):
        names, members = _by_name(given, outputs, fitted)
    else:
        names, members = _in_order(len(given), outputs, fitted), given
    arrays, columns = [], []
    for name, member, known in zip(
        names, members, fitted_columns or [None] * len(names), strict=True
    ):
        title = f"{outputs.argument} of model {name!r}"
        member = member if is_frame else aligned(member, index, title)
        array, own = _member(member, title, rows, outputs, known, name)
        arrays.append(array)
        columns.append(own)
    return Predictions(names, outputs.width, arrays, columns)


def _is_list_of_rows(given: Any, rows: int, outputs: Outputs) -> bool:
    """Where a (rows, models) array would do, so do its nested lists."""
    nested = isinstance(given, list | tuple) and all(isinstance(v, list | tuple) for v in given)
    if not nested or not 0 < len(given) == rows or (outputs.classifies and not outputs.scores):
        return False
    if len(given[0]) == rows > 1:
        raise ValueError(
            f"{outputs.argument} is {rows} lists of {rows}, which may be one a row or one a model; "
            f"pass a {_shape(outputs)} array, or a dict"
        )
    return True


def _in_order(count: int, outputs: Outputs, fitted: list[str] | None) -> list[str]:
    has = f"{outputs.argument} has {count} models"
    if fitted is not None and count != len(fitted):
        raise ValueError(f"{has}, but fit saw {len(fitted)}: {fitted}")
    if not 1 <= count <= _core.MOST_MODELS:
        raise ValueError(
            f"{has}; it needs from 1 to {_core.MOST_MODELS}. A list must have one entry a model, "
            "not one a row"
        )
    return fitted or default_names(count)


def _by_name(
    given: Mapping[Any, Any], outputs: Outputs, fitted: list[str] | None
) -> tuple[list[str], Sequence[Any]]:
    members = {str(name): member for name, member in given.items()}
    if len(members) < len(given):
        raise ValueError(
            f"{outputs.argument} has two models whose names print alike: {list(given)}"
        )
    if fitted is None:
        _in_order(len(members), outputs, None)
        return list(members), list(members.values())
    if set(members) != set(fitted):
        raise ValueError(
            f"{outputs.argument} has the models {list(members)}, but fit saw {fitted}; use those "
            "names, with NaN for a model that gave no answer"
        )
    return fitted, [members[name] for name in fitted]


def _named(given: Any, outputs: Outputs, fitted: list[str] | None) -> Any:
    """A list of series that have names of their own is as good as a dict."""
    if isinstance(given, Mapping):
        return given
    names = [getattr(member, "name", None) for member in given]
    if not all(isinstance(name, str) and name and outputs.place_of(name) is None for name in names):
        return given
    distinct = len(set(names)) == len(names)
    known = fitted is None or not set(names).isdisjoint(fitted)
    return dict(zip(names, given, strict=True)) if distinct and known else given


def _models_of_frame(frame: Any, index: Any, outputs: Outputs, fitted: list[str] | None) -> Any:
    """A frame has a column a model, or two levels of pandas columns: the model and the label."""
    frame = aligned(frame, index, outputs.argument)
    if getattr(frame.columns, "nlevels", 1) > 1:
        return {name: frame[name] for name in frame.columns.unique(0)}
    names = _columns_of(frame) or []
    if len(set(names)) < len(names):
        raise ValueError(f"{outputs.argument} has two columns of one name: {names}")
    members = [frame[name] for name in names]
    if not outputs.takes_one_column or (
        set(map(str, names)) != set(fitted or ()) and _may_be_classes(names, members, outputs)
    ):
        raise ValueError(_wrong_shape(frame.shape, outputs))
    by_position = names == list(range(len(names))) or fitted == default_names(len(names))
    if by_position and set(map(str, names)) != set(fitted or ()):
        return [_numbers(member, outputs.argument) for member in members]
    return dict(zip(names, members, strict=True))


def _may_be_classes(names: list[Any], members: list[Any], outputs: Outputs) -> bool:
    if not outputs.classifies or len(names) != 2:
        return False
    if all(outputs.place_of(name) is not None for name in names):
        return True
    first, second = (_numbers(member, outputs.argument)[:1000] for member in members)
    return bool(np.allclose(first + second, 1, rtol=0, atol=0.011))


def _stacked(given: Any, rows: int, outputs: Outputs) -> NDArray[Any]:
    array = _numbers(given, outputs.argument)
    one_column = outputs.scores or outputs.width == 1
    if array.ndim != 3 and not (array.ndim == 2 and one_column):
        raise ValueError(_wrong_shape(array.shape, outputs))
    if len(array) != rows:
        raise ValueError(
            f"{outputs.argument} must be {_shape(outputs)} with X's {rows} rows; got {array.shape}"
        )
    if array.ndim == 3:
        _check_width(f"{outputs.argument} of every model", array.shape[2], outputs)
    return array


def _shape(outputs: Outputs) -> str:
    return "(rows, models)" if outputs.labels is None else f"(rows, models, {outputs.noun})"


def _wrong_shape(shape: tuple[int, ...], outputs: Outputs) -> str:
    ambiguous = (
        " A 2-D array is ambiguous: pass [probas] for one model's classes, or a list or dict of "
        "its columns for several models' positive class."
    )
    return (
        f"{outputs.argument} must be a {_shape(outputs)} array, or a list or dict with one array a "
        f"model; got shape {shape}.{ambiguous * (outputs.classifies and len(shape) == 2)}"
        f"{outputs.advice}"
    )


def _member(
    member: Any, title: str, rows: int, outputs: Outputs, known: list[str] | None, name: str
) -> tuple[NDArray[Any], list[str] | None]:
    array, columns = _numbers(member, title), _columns_of(member)
    if array.ndim not in (1, 2) or len(array) != rows:
        needed = (rows,) if outputs.labels is None else (rows, outputs.width)
        raise ValueError(f"{title} has shape {array.shape}; it needs {needed}")
    width = (*array.shape, 1)[1]
    if columns == list(range(width)):
        columns = None
    if width == 1 and outputs.takes_one_column:
        label = columns[0] if columns else getattr(member, "name", None)
        is_label = isinstance(label, str | bool | np.bool_) and label != name
        is_first = outputs.classifies and is_label and outputs.place_of(label) == 0
        return (1 - array.astype(float) if is_first else array).reshape(rows), None
    order = None if columns is None else outputs.order_of(columns, title)
    _check_width(title, width, outputs)
    texts = None if columns is None else list(map(label_text, columns))
    if order is None and texts and known and len(set(texts) & set(known)) == width:
        order = [texts.index(text) for text in known]
    if order is None or texts is None or order == sorted(order):
        return array, texts
    return array[:, order], [texts[place] for place in order]


def _columns_of(frame: Any) -> list[Any] | None:
    """None unless it is a data frame."""
    for attribute in "column_names", "columns":  # Those of pyarrow, and of any other.
        if hasattr(type(frame), attribute):
            return list(getattr(frame, attribute))
    return None


def _check_width(title: str, width: int, outputs: Outputs) -> None:
    if width == outputs.width:
        return
    has = f"{title} has {width} column{'s' * (width != 1)}"
    if outputs.labels is None:
        raise ValueError(
            f'{has}, but a forecast is one number. For quantiles, pass loss="quantile"'
        )
    advice = "Give one for each of quantiles."
    if outputs.classifies and width < outputs.width:
        advice = "Give a column of zeros for a class that a model never saw."
    elif outputs.classifies:
        advice = "If y lacks some of the models' classes, list them all with fit(..., classes=)."
    raise ValueError(
        f"{has}, but there are {outputs.width} {outputs.noun}. {advice}{outputs.advice}"
    )


def _numbers(values: Any, title: str) -> NDArray[Any]:
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(np.float64), np.nan)
        array = np.asarray(values)
        if array.dtype.kind == "O":
            pandas = hasattr(values, "iloc")
            array = np.where(values.isna(), np.nan, array) if pandas else array
            array = array.astype(np.float64)
        return as_numbers(array, title)
    except (TypeError, ValueError):
        raise ValueError(
            f"{title} must be a rectangular array of numbers, with NaN for no answer"
        ) from None
