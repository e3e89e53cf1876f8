"""The rows of a table in the nodes of a tree, and what models answer there."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.tree.nodes import Nodes


def summed_upwards(nodes: Nodes, ends: NDArray[Any]) -> NDArray[np.float64]:
    """From an entry for what ends at each node, to one for all that reaches it."""
    sums = np.array(ends, np.float64)
    for node in nodes.splits[::-1]:
        sums[node] += sums[nodes.left[node]] + sums[nodes.right[node]]
    return sums


class Regions:
    """ends: each row's last node. By node: the `rows` that reach it, their weight `mass`, and the
    weight `end_mass` of those that end there."""

    def __init__(self, tree: _core.Tree, table: _core.Table, weights: Any, threads: int) -> None:
        self.tree, self.nodes, self.weights = tree, Nodes.of(tree), weights
        self.ends = tree.route(table, threads)
        counts = np.bincount(self.ends, minlength=tree.size)
        self.end_mass = counts if weights is None else self.totals(np.ones(1))
        self.rows = summed_upwards(self.nodes, counts)
        self.mass = self.rows if weights is None else summed_upwards(self.nodes, self.end_mass)

    def totals(self, values: NDArray[Any]) -> NDArray[Any]:
        """The weighted sum of a number a row, by the node where rows end."""
        weighted = values if self.weights is None else values * self.weights
        return np.bincount(self.ends, weighted, self.tree.size)

    def end_means(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """From (rows, width) to (nodes, width), over the rows that end at each node."""
        sums = np.column_stack([self.totals(column) for column in values.T])
        return ratio(sums, self.end_mass[:, None])

    def upwards(self, end_means: NDArray[Any]) -> NDArray[np.float64]:
        """The means over all the rows that reach each node. The first axis is the node."""
        shape = (-1,) + (1,) * (end_means.ndim - 1)
        sums = summed_upwards(self.nodes, end_means * self.end_mass.reshape(shape))
        return ratio(sums, self.mass.reshape(shape))

    def means(self, values: NDArray[Any]) -> NDArray[np.float64]:
        return self.upwards(self.end_means(values))


@dataclass(frozen=True)
class Summary:
    """Each member's answers on the rows that end at each node. Arrays are (nodes, members).

    means: with a third axis for the width. scatter: the weighted sum of squared gaps to that mean.
    thresholds: of the member's likest split on the node's feature, or NaN.
    matching: each member's matching distance.
    """

    means: NDArray[np.float64]
    scatter: NDArray[np.float64]
    thresholds: NDArray[np.float64]
    matching: NDArray[np.float64] | None = None


def ratio(above: NDArray[Any], below: NDArray[Any]) -> NDArray[np.float64]:
    """0 where `below` is 0."""
    return np.asarray(above / np.where(below > 0, below, np.inf))
