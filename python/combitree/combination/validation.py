"""The folds by which a combiner chooses its size."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold

from combitree import _core
from combitree.combination.training import Training
from combitree.data.options import check_integer
from combitree.data.targets import encode_labels

_TRAIN, _HELD_OUT = 1, 2  # Mirror Role in cpp/core/combination/folds.hpp; 0 is unused.
_MOST_FOLDS = 100
# With cv="auto", folds are added until about this many rows have been held out.
_ENOUGH_HELD_OUT = 12_000


def no_folds(training: Training) -> NDArray[np.int8]:
    return np.zeros((0, training.rows), np.int8)


def fold_roles(cv: Any, training: Training, groups: Any, seed: int) -> NDArray[np.int8]:
    """Each row's role in each fold, shape (folds, rows)."""
    if groups is not None:
        groups = encode_labels(groups, training.rows, "groups")[1]
    if cv is None or (isinstance(cv, str) and cv == "auto"):
        parts = 5 if training.rows < 20 * _ENOUGH_HELD_OUT else 10
        used = max(1, min(parts, round(_ENOUGH_HELD_OUT * parts / training.rows)))
    elif (
        isinstance(cv, Integral)
        or not (hasattr(cv, "split") or isinstance(cv, Iterable))
        or isinstance(cv, str)
    ):
        parts = used = check_integer("cv", cv, 2, _MOST_FOLDS, '"auto", a splitter')
    else:
        return _roles_of_splits(cv, training, groups)
    if groups is None:
        part = _core.deal_rows(training.labels, parts, seed)
    else:
        part = _deal_groups(groups, parts)
    return (part == np.arange(used)[:, None]).view(np.int8) + np.int8(_TRAIN)


def _deal_groups(codes: NDArray[np.int32], parts: int) -> NDArray[np.int32]:
    if codes.max() == 0:
        raise ValueError("groups has only one group, so none can be held out; give two or more")
    part = np.empty(len(codes), np.int32)
    splits = GroupKFold(min(parts, int(codes.max()) + 1)).split(codes, groups=codes)
    # The first part has the largest group, so it goes last: it is the worst one to hold out alone.
    for index, (_, held_out) in enumerate(reversed(list(splits))):
        part[held_out] = index
    return part


def check_fold(index: int, train: Any, held_out: Any, rows: int, groups: Any) -> None:
    """Refuse a fold that leaks. `groups` are codes from 0, or None."""
    units = np.arange(rows) if groups is None else groups
    trained = np.zeros(rows, bool)
    trained[units[train]] = True
    if trained[units[held_out]].any():
        raise ValueError(
            f"fold {index} of cv trains on {'rows' if groups is None else 'groups'} that it also "
            "holds out" + "; use a splitter such as GroupKFold" * (groups is not None)
        )


def _roles_of_splits(cv: Any, training: Training, groups: Any) -> NDArray[np.int8]:
    rows = np.empty((training.rows, 0))
    folds: list[NDArray[np.int8]] = []
    for train, held_out in cv.split(rows, training.labels, groups) if hasattr(cv, "split") else cv:
        if len(folds) == _MOST_FOLDS:
            raise ValueError(f"cv makes more than {_MOST_FOLDS} folds; use fewer")
        roles = np.zeros(training.rows, np.int8)
        try:
            roles[train] = _TRAIN
            check_fold(len(folds), train, held_out, training.rows, groups)
        except IndexError as error:
            raise ValueError(f"cv gives rows that X does not have: {error}") from None
        roles[held_out] = _HELD_OUT
        folds.append(roles)
    if not folds:
        raise ValueError("cv gave no folds; if it is a generator, pass a list instead")
    return np.array(folds)
