"""Validation folds that part no group and no copies, and keep to time order if they have one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold

from combitree import _core
from combitree.data.copies import find_copies
from combitree.data.options import check_integer
from combitree.data.sources import Source
from combitree.data.targets import encode_labels

TRAIN, HELD_OUT = 1, 2  # Mirror Role in cpp/core/combination/fit/validation.hpp; 0 is unused.
MOST_FOLDS = 100
# With cv="auto", folds are added until about this many rows have been held out.
_ENOUGH_HELD_OUT = 12_000
_TIME_BLOCKS = 12  # Few, so that each outlasts most of what neighbours in time have in common.
_MANY_GROUPS = 1000  # So many even out by themselves when dealt at random.

Split = tuple[NDArray[np.intp], NDArray[np.intp]]


@dataclass(frozen=True)
class Rows:
    """What folds must know of the rows. Each array has an entry a row.

    strata: class codes, to spread evenly.
    groups: codes from 0.
    copies: as `find_copies` gives.
    """

    count: int
    strata: NDArray[np.int32] | None = None
    groups: NDArray[np.int32] | None = None
    copies: NDArray[np.intp] | None = None

    def units(self) -> NDArray[np.intp]:
        """Each row's group, or else its set of copies, numbered from 0."""
        units = self.copies if self.groups is None else self.groups
        return np.arange(self.count) if units is None else np.unique(units, return_inverse=True)[1]


def rows_of(source: Source, target: NDArray[Any], groups: Any) -> Rows:
    """Without strata. Copies are looked for only if there are no groups."""
    if groups is None:
        return Rows(source.rows, copies=find_copies(source, target))
    return Rows(source.rows, groups=encode_labels(groups, source.rows, "groups")[1])


@dataclass(frozen=True)
class Folds:
    """roles: each row's role in each fold, shape (folds, rows).
    is_shuffled: whether the held-out rows are like the others.
    blocks: for each row, which others it may depend on; None if on none.
    batches: for each row, which others share an offset with it, as those of one group may.
    gap: the fewest rows between a fold's past and its future; negative if not in time order.
    """

    roles: NDArray[np.int8]
    is_shuffled: bool = True
    blocks: NDArray[np.uint8] | None = None
    batches: NDArray[np.uint8] | None = None
    gap: int = -1

    @classmethod
    def none(cls, rows: int) -> Self:
        return cls(np.zeros((0, rows), np.int8))

    def with_newest_halved(self) -> Self:
        """In time order no fold trains on the newest block, so nothing would show that it has
        something to teach. Its later half then gets a fold of its own."""
        if self.gap < 0:
            return self
        last = int(np.argmin((self.roles == HELD_OUT)[:, ::-1].argmax(axis=1)))
        newest = np.flatnonzero(self.roles[last] == HELD_OUT)
        later = newest[(len(newest) + self.gap) // 2 :]
        if len(newest) - len(later) <= self.gap:
            return self
        roles = np.r_[self.roles, self.roles[[last]]]
        roles[last, later] = roles[-1, newest[: -len(later)]] = 0
        roles[-1, newest[: -len(later) - self.gap]] = TRAIN
        return replace(self, roles=roles)


def is_count(cv: Any) -> bool:
    """True unless `cv` gives the folds itself."""
    return isinstance(cv, str | Integral) or not (hasattr(cv, "split") or isinstance(cv, Iterable))


def plan_folds(cv: Any, rows: Rows, seed: int, y: Any = None) -> Folds:
    """cv: "auto", a number of folds, a splitter, which is shown `y`, or a list of (train, test)."""
    if not is_count(cv):
        given = cv.split(np.empty((rows.count, 0)), y, rows.groups) if hasattr(cv, "split") else cv
        return _of_splits(checked_splits(given, rows), rows)
    if cv is None or (isinstance(cv, str) and cv == "auto"):
        parts = 5 if rows.count < 20 * _ENOUGH_HELD_OUT else 10
        used = max(1, min(parts, round(_ENOUGH_HELD_OUT * parts / rows.count)))
        if rows.groups is not None and rows.groups.max() < _MANY_GROUPS:
            used = parts  # The groups are the evidence, however many rows they have.
    else:
        parts = used = check_integer("cv", cv, 2, MOST_FOLDS, '"auto", a splitter')
    part = deal(rows, parts, seed)
    return _by_units((part == np.arange(used, dtype=np.int8)[:, None]) + np.int8(TRAIN), rows, True)


def deal(rows: Rows, parts: int, seed: int) -> NDArray[np.int8]:
    """Each row's part."""
    units = rows.copies if rows.groups is None else rows.groups
    if units is None:
        return _core.deal_rows(rows.count, rows.strata, parts, seed)
    _, firsts, units = np.unique(units, return_index=True, return_inverse=True)
    if len(firsts) == 1:
        raise ValueError("groups has only one group, so none can be held out; give two or more")
    if rows.groups is None or len(firsts) >= _MANY_GROUPS:
        strata = None if rows.strata is None else rows.strata[firsts]
        return _core.deal_rows(len(firsts), strata, parts, seed)[units]
    part = np.empty(rows.count, np.int8)
    splits = GroupKFold(min(parts, len(firsts))).split(units, groups=units)
    for index, (_, held_out) in enumerate(splits):
        part[held_out] = index
    return part


def checked_splits(given: Iterable[Any], rows: Rows) -> list[Split]:
    """The user's folds as row numbers, with copies on their original's side. Refuses a leak."""
    numbers, splits = np.arange(rows.count), list[Split]()
    for train, test in given:
        if len(splits) == MOST_FOLDS:
            raise ValueError(f"cv makes more than {MOST_FOLDS} folds; use fewer")
        try:
            splits.append((numbers[train], numbers[test]))
        except IndexError as error:
            raise ValueError(f"cv gives rows that X does not have: {error}") from None
    if not splits:
        raise ValueError("cv gave no folds; if it is a generator, pass a list instead")
    in_order = time_gap(splits) >= 0
    units = numbers if rows.groups is None or in_order else rows.groups
    for index, (train, test) in enumerate(splits):
        if np.isin(units[test], units[train]).any():
            raise ValueError(
                f"fold {index} of cv trains on {'rows' if units is numbers else 'groups'} that it "
                "also holds out" + "; use a splitter such as GroupKFold" * (units is not numbers)
            )
    if rows.copies is None or rows.groups is not None:
        return splits
    with_copies = [numbers[np.isin(rows.copies, side)] for split in splits for side in split]
    if in_order:  # A later copy must not travel back in time.
        with_copies = list(map(np.intersect1d, with_copies, (s for pair in splits for s in pair)))
    return list(zip(with_copies[::2], with_copies[1::2], strict=True))


def time_gap(splits: list[Split]) -> int:
    """The fewest rows between a fold's past and its future; negative if it is not in time order."""
    return min((int(b.min() - a.max()) - 1 for a, b in splits if len(a) and len(b)), default=-1)


def _of_splits(splits: list[Split], rows: Rows) -> Folds:
    roles = np.zeros((len(splits), rows.count), np.int8)
    for own, (train, test) in zip(roles, splits, strict=True):
        own[train], own[test] = TRAIN, HELD_OUT
    gap = time_gap(splits)
    if gap < 0 and (rows.groups is not None or (roles == HELD_OUT).any(axis=0).all()):
        return _by_units(roles, rows, False)
    # Folds that hold out only some rows follow time, and neighbours in time are alike.
    times = np.zeros(rows.count, np.intp)
    for index, (_, test) in enumerate(splits):
        times[test] = index + 1
    blocks = np.empty(rows.count, np.uint8)
    order = np.argsort(times, kind="stable") if gap < 0 else slice(None)
    blocks[order] = np.arange(rows.count) * _TIME_BLOCKS // rows.count
    return Folds(roles, False, blocks, gap=gap)


def _by_units(roles: NDArray[np.int8], rows: Rows, is_shuffled: bool) -> Folds:
    units = rows.copies if rows.groups is None else rows.groups
    if units is None:
        return Folds(roles, is_shuffled)
    blocks = (units % _core.BLOCKS).astype(np.uint8)
    few = rows.groups is not None and units.max() < _core.BLOCKS
    return Folds(roles, is_shuffled, blocks, blocks if few else None)
