"""The shapes and names of `probas`. The core checks the values as it reads them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.data.cells import as_floats, label_text

# One (rows, models, classes) array, or a list of (rows, classes) or positive-class (rows,) ones.
Arrays = NDArray[Any] | list[NDArray[Any]]


def default_names(count: int) -> list[str]:
    return [f"model {index}" for index in range(count)]


def read_probas(
    probas: Any, rows: int, classes: NDArray[Any], fitted: list[str] | None = None
) -> tuple[list[str], Arrays]:
    """Return the models' names and arrays. `fitted` are the names to match, at prediction."""
    if isinstance(probas, Mapping):
        names, members = _by_name(probas, fitted)
    elif isinstance(probas, list | tuple):
        names, members = _in_order(len(probas), fitted), probas
    else:
        return _stacked(probas, rows, classes, fitted)
    return names, [_member(*pair, rows, classes) for pair in zip(names, members, strict=True)]


def _in_order(count: int, fitted: list[str] | None) -> list[str]:
    if fitted is not None and count != len(fitted):
        raise ValueError(f"probas has {count} models, but fit saw {len(fitted)}: {fitted}")
    if not 1 <= count <= _core.MOST_MODELS:
        raise ValueError(
            f"probas has {count} models; it needs from 1 to {_core.MOST_MODELS}. A list must "
            "have one entry a model, not one a row"
        )
    return fitted or default_names(count)


def _by_name(
    probas: Mapping[Any, Any], fitted: list[str] | None
) -> tuple[list[str], Sequence[Any]]:
    members = {str(name): member for name, member in probas.items()}
    if len(members) < len(probas):
        raise ValueError(f"probas has two models whose names print alike: {list(probas)}")
    if fitted is None:
        _in_order(len(members), None)
        return list(members), list(members.values())
    if set(members) != set(fitted):
        raise ValueError(
            f"probas has the models {list(members)}, but fit saw {fitted}; "
            "use those names, or a list"
        )
    return fitted, [members[name] for name in fitted]


def _stacked(
    probas: Any, rows: int, classes: NDArray[Any], fitted: list[str] | None
) -> tuple[list[str], Arrays]:
    array = _numbers(probas, "probas")
    if array.ndim != 3:
        raise ValueError(
            "probas must be a (rows, models, classes) array, or a list or dict with one array a "
            f"model; got shape {array.shape}."
            + " A 2-D array is ambiguous: pass [probas] for one model's classes, or "
            "a list or dict of its columns for several models' positive class" * (array.ndim == 2)
        )
    if len(array) != rows:
        raise ValueError(
            f"probas must be (rows, models, classes) with X's {rows} rows; got {array.shape}"
        )
    names = _in_order(array.shape[1], fitted)
    _check_width("probas of every model", array.shape[2], classes)
    return names, array


def _member(name: str, member: Any, rows: int, classes: NDArray[Any]) -> NDArray[Any]:
    title = f"probas of model {name!r}"
    array = _numbers(member, title)
    if array.ndim not in (1, 2) or len(array) != rows:
        raise ValueError(f"{title} has shape {array.shape}; it needs ({rows}, {len(classes)})")
    if array.ndim == 2 and hasattr(member, "columns"):
        array = _match_labels(array, _column_names(member), title, classes)
    width = array.size // rows if rows else (*array.shape, 1)[1]
    if width == 1 and len(classes) == 2:
        return array.reshape(rows)
    _check_width(title, width, classes)
    return array


def _column_names(frame: Any) -> list[str] | None:
    columns = list(getattr(frame, "column_names", frame.columns))  # pyarrow, or any other.
    return None if columns == list(range(len(columns))) else list(map(label_text, columns))


def _match_labels(
    array: NDArray[Any], columns: list[str] | None, title: str, classes: NDArray[Any]
) -> NDArray[Any]:
    """A frame whose columns name no label, such as p0 and p1, is read by position."""
    labels = [label_text(label) for label in classes]
    spellings = {str(label): text for label, text in zip(classes, labels, strict=True)}
    spellings |= {f"{text}.0": text for text in labels if text.lstrip("-").isdigit()}
    found = [spellings.get(column, column) for column in columns or ()]
    if found == labels or not {*map(str.casefold, found)} & {*map(str.casefold, labels)}:
        return array
    if sorted(found) == sorted(labels):
        return array[:, [found.index(label) for label in labels]]
    if len(labels) == 2 and len(found) == 1 and found[0] in labels:
        return array if found[0] == labels[1] else 1 - array
    raise ValueError(f"{title} has the columns {columns}, but the classes are {labels}")


def _check_width(title: str, width: int, classes: NDArray[Any]) -> None:
    if width == len(classes):
        return
    advice = (
        "Give a column of zeros for a class that a model never saw"
        if width < len(classes)
        else "If y lacks some of the models' classes, list them all with fit(..., classes=)"
    )
    raise ValueError(
        f"{title} has {width} column{'s' * (width != 1)}, but there are {len(classes)} classes. "
        f"{advice}"
    )


def _numbers(values: Any, title: str) -> NDArray[Any]:
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(np.float64), np.nan)
        array = np.asarray(values)
        return as_floats(array.astype(np.float64) if array.dtype.kind == "O" else array, title)
    except (TypeError, ValueError):
        raise ValueError(
            f"{title} must be a rectangular array of numbers, with none missing"
        ) from None
