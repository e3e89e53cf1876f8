"""The folds that make out-of-fold probabilities, and how the combiner must then validate."""

import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, TimeSeriesSplit, check_cv

_Rows = NDArray[np.intp]


@dataclass(frozen=True)
class StackingFolds:
    splits: list[tuple[_Rows, _Rows]]
    times_held_out: NDArray[np.intp]  # For each row. TimeSeriesSplit leaves the first ones at 0.
    combiner_groups: Any = None  # For every row, held out or not.
    combiner_cv: Any = "auto"


def plan_folds(cv: Any, X: Any, y: NDArray[Any], groups: Any) -> StackingFolds:
    by_count = cv is None or isinstance(cv, Integral)
    if by_count and groups is not None:
        splitter = GroupKFold(5 if cv is None else cv)
    else:
        splitter = check_cv(cv, y, classifier=True)
    numbers = np.arange(len(y))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # Its columns get aligned.
        splits = [(numbers[train], numbers[test]) for train, test in splitter.split(X, y, groups)]
    if not splits or not all(len(train) and len(test) for train, test in splits):
        raise ValueError("cv must give at least one fold, each with rows to train on and hold out")

    times, fold = np.zeros(len(y), np.intp), np.zeros(len(y), np.intp)
    for index, (_, test) in enumerate(splits):
        times[test] += 1
        fold[test] = index
    if groups is not None:
        in_order = len(splits) > 1 and _gap(splits) >= 0
        return StackingFolds(
            splits, times, groups, _same_folds(splits, times) if in_order else "auto"
        )
    if (gap := _gap(splits)) >= 0:
        room = int(np.count_nonzero(times)) // 5  # The rows that the first inner fold trains on.
        inner = TimeSeriesSplit(4, gap=gap) if gap < room else _same_folds(splits, times)
        return StackingFolds(splits, times, None, inner)
    # Whatever made the user keep a fold's rows together holds for the combiner too.
    blocks = not by_count and len(splits) > 1 and times.max() == 1
    return StackingFolds(splits, times, fold if blocks else None)


def _gap(splits: list[tuple[_Rows, _Rows]]) -> int:
    """The fewest rows between a fold's past and its future; negative if it is not in time order."""
    return min(int(test.min() - train.max()) - 1 for train, test in splits)


def _same_folds(splits: list[tuple[_Rows, _Rows]], times: _Rows) -> list[tuple[_Rows, _Rows]]:
    """The last few folds, numbered among the rows that were held out."""
    number = np.cumsum(times > 0) - 1
    return [(number[train[times[train] > 0]], number[test]) for train, test in splits[-5:]]
