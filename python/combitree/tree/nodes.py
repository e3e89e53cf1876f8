"""The one view that Python has of a core tree's nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from combitree import _core

NO_ANSWER = -2  # The label of a leaf where the source gives no prediction.


class Way(IntEnum):
    """What a split does with a row that it cannot place. Mirrors Way in cpp/core/tree/tree.hpp."""

    LEFT = 0
    RIGHT = 1
    STAY = 2
    REFUSE = 3


class CategorySets(NamedTuple):
    """The ascending codes on each side of a split on categories."""

    node: int
    left: list[int]
    right: list[int]


class Surrogate(NamedTuple):
    """A further rule of a split. `threshold` is None for one on categories."""

    node: int
    feature: int
    threshold: float | None
    left: list[int]
    right: list[int]
    reversed: bool


class Unlisted(NamedTuple):
    """Where a rule sends categories that are on neither side.

    rank: 0 for the split's own rule, and k for its k-th surrogate.
    rest: the Way of all other categories, or None if they go as missing values do.
    """

    node: int
    rank: int
    stay: list[int]
    refuse: list[int]
    rest: int | None


@dataclass
class Nodes:
    """A copy of a tree's nodes. Each array has an entry a node, and node 0 is the root.

    cpp/core/tree/tree.hpp explains the parts. `build` checks them.
    """

    left: NDArray[np.int64]  # -1 at a leaf, and else after the node itself.
    right: NDArray[np.int64]
    feature: NDArray[np.int64]
    threshold: NDArray[np.float64]  # x <= threshold goes left.
    fallback: NDArray[np.int64]  # A Way.
    count: NDArray[np.float64]
    label: NDArray[np.int64]  # -1 for the largest share, or NO_ANSWER.
    values: NDArray[np.float64]  # (nodes, width)
    sets: list[CategorySets] = field(default_factory=list)
    surrogates: list[Surrogate] = field(default_factory=list)  # In the order tried.
    unlisted: list[Unlisted] = field(default_factory=list)

    @classmethod
    def of(cls, *structures: _core.Tree) -> Self:
        """Several trees lie end to end. Children are numbered within their own tree, and the
        nodes in the three lists across all of them."""
        state = _core.joined_state(list(structures))
        for name, kind in ("sets", CategorySets), ("surrogates", Surrogate), ("unlisted", Unlisted):
            state[name] = [kind(*entry) for entry in state.get(name, ())]
        return cls(**state)

    def build(self) -> _core.Tree:
        return _core.Tree(vars(self))

    def build_each(self, sizes: Sequence[int] | NDArray[np.int64]) -> list[_core.Tree]:
        """The inverse of `of` for several trees, given how many nodes each has."""
        return _core.split_state(vars(self), np.asarray(sizes, np.int64))

    @property
    def splits(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.left >= 0)

    def is_leaf(self, node: int) -> bool:
        return bool(self.left[node] < 0)

    def children(self, node: int) -> tuple[int, int]:
        return int(self.left[node]), int(self.right[node])

    def walk(self) -> Iterator[tuple[int, int, int, Way]]:
        """Yield (node, depth, parent, side) depth first. The root has depth 0 and parent -1."""
        lefts, rights, first, second = self.left.tolist(), self.right.tolist(), Way.LEFT, Way.RIGHT
        pending = [(0, 0, -1, first)]
        while pending:
            node, depth, _, _ = visit = pending.pop()
            yield visit
            if (left := lefts[node]) >= 0:
                pending += (rights[node], depth + 1, node, second), (left, depth + 1, node, first)
