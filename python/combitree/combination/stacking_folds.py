"""The folds that make out-of-fold probabilities, and how the combiner must then validate."""

import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, TimeSeriesSplit, check_cv

from combitree.combination.validation import check_fold
from combitree.data.targets import encode_labels

_Rows = NDArray[np.intp]


@dataclass(frozen=True)
class StackingFolds:
    splits: list[tuple[_Rows, _Rows]]
    times_held_out: NDArray[np.intp]  # For each row. TimeSeriesSplit leaves the first ones at 0.
    combiner_groups: Any = None  # For every row, held out or not.
    combiner_cv: Any = "auto"


def plan_folds(cv: Any, X: Any, y: NDArray[Any], groups: Any) -> StackingFolds:
    by_count = cv is None or isinstance(cv, Integral)
    codes = None if groups is None else encode_labels(groups, name="groups")[1]
    if by_count and codes is not None:
        splitter = GroupKFold(min(5 if cv is None else cv, max(2, int(codes.max()) + 1)))
    else:
        splitter = check_cv(cv, y, classifier=True)
    numbers = np.arange(len(y))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # Its columns get aligned.
        given = [(numbers[train], numbers[test]) for train, test in splitter.split(X, y, groups)]
    if not given or not all(len(train) and len(test) for train, test in given):
        raise ValueError("cv must give at least one fold, each with rows to train on and hold out")
    gap = _gap(given)
    for index, (train, test) in enumerate(given):
        check_fold(index, train, test, len(y), codes if gap < 0 else None)

    splits = _without_unseen_classes(given, encode_labels(y)[1])
    times, fold = np.zeros(len(y), np.intp), np.zeros(len(y), np.intp)
    for index, (_, test) in enumerate(splits):
        times[test] += 1
        fold[test] = index
    if len(splits) > 1 and times.max() == 1 and all(len(a) + len(b) == len(y) for a, b in given):
        # Whatever made the user keep a fold's rows together holds for the combiner too.
        return StackingFolds(splits, times, fold if groups is None and not by_count else groups)
    if groups is None and 0 <= gap < np.count_nonzero(times) // 5:
        return StackingFolds(splits, times, None, TimeSeriesSplit(4, gap=gap))
    if len(splits) > 1:
        return StackingFolds(splits, times, None, _same_folds(splits, times))
    return StackingFolds(splits, times, groups)


def _without_unseen_classes(
    splits: list[tuple[_Rows, _Rows]], labels: NDArray[np.int32]
) -> list[tuple[_Rows, _Rows]]:
    """A fold's models give zero to a class that they never saw. The final models will have seen it,
    so rows of that class would only teach the combiner to trust the zeros."""
    classes = int(labels.max()) + 1
    kept = [
        (train, test[np.bincount(labels[train], minlength=classes)[labels[test]] > 0])
        for train, test in splits
    ]
    if not any(len(test) for _, test in kept):
        raise ValueError(
            "every fold of cv holds out only classes that it never trains on; shuffle or stratify"
        )
    return [(train, test) for train, test in kept if len(test)]


def _gap(splits: list[tuple[_Rows, _Rows]]) -> int:
    """The fewest rows between a fold's past and its future; negative if it is not in time order."""
    return min(int(test.min() - train.max()) - 1 for train, test in splits)


def _same_folds(splits: list[tuple[_Rows, _Rows]], times: _Rows) -> list[tuple[_Rows, _Rows]]:
    """The last few folds, numbered among the rows that were held out."""
    number = np.cumsum(times > 0) - 1
    return [(number[train[times[train] > 0]], number[test]) for train, test in splits[-5:]]
