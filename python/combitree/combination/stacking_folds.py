"""The folds that make out-of-fold predictions, and how the combiner must then validate."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import TimeSeriesSplit

from combitree.data.folds import MOST_FOLDS, Rows, Split, checked_splits, deal, is_count, time_gap
from combitree.data.options import check_integer


@dataclass(frozen=True)
class StackingFolds:
    """Each array has an entry for every row, held out or not.

    times_held_out: TimeSeriesSplit leaves the first rows at 0.
    batches: the fold that held the row out, if folds may differ by more than chance.
    """

    splits: list[Split]
    times_held_out: NDArray[np.intp]
    combiner_groups: Any = None
    combiner_cv: Any = "auto"
    batches: NDArray[np.uint8] | None = None


def plan_stacking(cv: Any, X: Any, y: NDArray[Any], rows: Rows, seed: int) -> StackingFolds:
    given = _splits(cv, X, y, rows, seed)
    splits = given if rows.strata is None else _without_unseen_classes(given, rows.strata)
    times, fold = np.zeros(rows.count, np.intp), np.zeros(rows.count, np.uint8)
    for index, (_, test) in enumerate(splits):
        times[test] += 1
        fold[test] = index
    groups, gap, several = rows.groups, time_gap(given), len(splits) > 1
    shuffled = is_count(cv) and groups is None
    batches = fold if several and times.max() == 1 and not shuffled else None
    if several and times.max() == 1 and all(len(a) + len(b) == rows.count for a, b in given):
        # Whatever made the user keep a fold's rows together holds for the combiner too.
        return StackingFolds(splits, times, batches if groups is None else groups, "auto", batches)
    if groups is None and 0 <= gap < np.count_nonzero(times) // 5:
        return StackingFolds(splits, times, None, TimeSeriesSplit(4, gap=gap), batches)
    if several:
        return StackingFolds(splits, times, None, _same_folds(splits, times), batches)
    return StackingFolds(splits, times, groups)


def _splits(cv: Any, X: Any, y: NDArray[Any], rows: Rows, seed: int) -> list[Split]:
    if is_count(cv):
        parts = check_integer("cv", 5 if cv is None else cv, 2, MOST_FOLDS, '"prefit", a splitter')
        if rows.count == 1:
            raise ValueError("X has only 1 sample, so none can be held out")
        part = deal(rows, parts, seed)
        if part.min() == part.max():  # So few rows that each class sent its only one there.
            part = (np.arange(rows.count) % parts).astype(np.int8)
        return [(np.flatnonzero(part != k), np.flatnonzero(part == k)) for k in np.unique(part)]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # Its columns get aligned.
        splits = checked_splits(cv.split(X, y, rows.groups) if hasattr(cv, "split") else cv, rows)
    if rows.copies is not None:  # A fold may have held nothing but copies.
        splits = [(train, test) for train, test in splits if len(test)]
    if not splits or not all(len(train) and len(test) for train, test in splits):
        raise ValueError("cv must give at least one fold, each with rows to train on and hold out")
    return splits


def _without_unseen_classes(splits: list[Split], labels: NDArray[np.int32]) -> list[Split]:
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


def _same_folds(splits: list[Split], times: NDArray[np.intp]) -> list[Split]:
    """The last few folds, numbered among the rows that were held out."""
    number = np.cumsum(times > 0) - 1
    return [(number[train[times[train] > 0]], number[test]) for train, test in splits[-5:]]
