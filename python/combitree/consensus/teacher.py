"""What a consensus stands for: a sample of trees, or models that only answer for rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.consensus.regions import Regions, Summary
from combitree.consensus.sources import Sources
from combitree.data.schema import Schema
from combitree.tree import Tree


@dataclass(frozen=True)
class AnsweredRows:
    """A teacher's answers for the rows of a table, or what is needed to find them.

    answers: the pooled ones, (rows, width), or None if they are the plain mean of a sample's trees.
    votes: each row's labels as shares, if those are not simply the largest shares.
    """

    table: _core.Table
    weights: NDArray[np.float64] | None
    threads: int
    answers: NDArray[np.float64] | None = None
    votes: NDArray[np.float64] | None = None


class Teacher:
    """Its members are trees or models, less those of weight zero.

    size: how many were given. sites: each one's site, or None if they came without names.
    kept: each member's position among those given.
    rows: each member's training rows, or 0 where that is not known.
    features: those that it heeds.
    """

    schema: Schema
    classes: NDArray[Any] | None
    rows: NDArray[np.float64]
    features: list[int]

    def _enrol(
        self, sources: Sources, sizes: list[int], tree_weight: Any, rows: Any, own: Any = 1.0
    ) -> None:
        weights, names = sources.weights(sizes, tree_weight, rows, own), sources.names
        self.size = len(weights)
        self.sites = names and [str(n) for n, k in zip(names, sizes, strict=True) for _ in range(k)]
        self.kept = np.flatnonzero(weights)
        self.weights, self.rows = weights[self.kept], rows[self.kept]

    def tree(self, structure: _core.Tree) -> Tree:
        raise NotImplementedError

    def usual_leaves(self) -> int:
        raise NotImplementedError

    def search(self, answered: AnsweredRows, options: dict[str, Any]) -> "_core.Searched":
        raise NotImplementedError

    def summary(self, regions: Regions, answered: AnsweredRows, by_labels: bool = False) -> Summary:
        """Each member's answers in the regions, or with `by_labels` the shares of its labels."""
        raise NotImplementedError

    def answers_and_labels(
        self, X: Any, threads: int
    ) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """For new rows: the pooled answers, and the positions of the labels."""
        raise NotImplementedError

    def noise(self, answered: AnsweredRows, y: NDArray[Any] | None) -> NDArray[np.float64]:
        """For regression: the variance of y about each member's answers, or 0 if unknown."""
        raise NotImplementedError

    def spread(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """One row for each member given: its row of `values`, or NaN if its weight is zero."""
        rows = np.full((self.size, *values.shape[1:]), np.nan)
        rows[self.kept] = values
        return rows

    def names(self, features: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.schema.names[feature] for feature in features)
