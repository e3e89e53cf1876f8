"""A tree put together one node at a time, parents first, as the file readers need."""

from dataclasses import dataclass, field

import numpy as np

from combitree import _core
from combitree.tree.nodes import CategorySets, Nodes, Surrogate, Unlisted, Way


@dataclass(slots=True)
class Rule:
    """`threshold` is None for a rule on categories. cpp/core/tree/tree.hpp explains the parts."""

    feature: int
    threshold: float | None = None
    left: list[int] = field(default_factory=list)
    right: list[int] = field(default_factory=list)
    reversed: bool = False
    stay: list[int] = field(default_factory=list)
    refuse: list[int] = field(default_factory=list)
    rest: Way | None = None


@dataclass(slots=True)
class Prediction:
    """`values` maps a column to its class share, or column 0 to the regression value."""

    values: dict[int, float]
    label: int = -1


class Draft:
    def __init__(self, width: int) -> None:
        self._width = width
        self._children: list[list[int]] = []
        self._counts: list[float | None] = []
        self._predictions: list[Prediction | None] = []
        self._splits: dict[int, tuple[list[Rule], Way]] = {}

    def add(self, parent: int, prediction: Prediction | None, count: float | None) -> int:
        """Add a parent's left child and later its right one. The root's parent is -1.

        A split with no prediction or no count gets them from its children.
        """
        node = len(self._children)
        if parent >= 0:
            self._children[parent].append(node)
        self._children.append([])
        self._predictions.append(prediction)
        self._counts.append(count)
        return node

    def split(self, node: int, rules: list[Rule], fallback: Way) -> None:
        """`rules` are the split's own and then its surrogates."""
        self._splits[node] = rules, fallback

    def finish(self) -> _core.Tree:
        size = len(self._children)
        _core.require_memory(16.0 * size * self._width, "the tree's class shares")
        left, right = np.array([pair or [-1, -1] for pair in self._children]).T
        nodes = Nodes(
            left,
            right,
            feature=np.full(size, -1),
            threshold=np.zeros(size),
            fallback=np.full(size, Way.REFUSE.value),
            count=np.zeros(size),
            label=np.full(size, -1),
            values=np.zeros((size, self._width)),
        )
        self._write_values(nodes)
        self._write_rules(nodes)
        return nodes.build()

    def _write_values(self, nodes: Nodes) -> None:
        values, counts = nodes.values, [0.0] * len(self._children)
        for node in reversed(range(len(counts))):
            children, prediction = self._children[node], self._predictions[node]
            below, own = sum(counts[child] for child in children), self._counts[node]
            counts[node] = below if own is None else own
            if prediction is None:
                left, right = children
                share = counts[left] / below if below > 0 else 0.5
                values[node] = share * values[left] + (1 - share) * values[right]
            else:
                nodes.label[node] = prediction.label
                for column, value in prediction.values.items():
                    values[node, column] = value
        nodes.count[:] = counts

    def _write_rules(self, nodes: Nodes) -> None:
        for node, (rules, fallback) in self._splits.items():
            own, *surrogates = rules
            nodes.feature[node], nodes.fallback[node] = own.feature, fallback.value
            if own.threshold is None:
                nodes.sets.append(CategorySets(node, own.left, own.right))
            else:
                nodes.threshold[node] = own.threshold
            nodes.surrogates += [
                Surrogate(node, rule.feature, rule.threshold, rule.left, rule.right, rule.reversed)
                for rule in surrogates
            ]
            nodes.unlisted += [
                Unlisted(node, rank, rule.stay, rule.refuse, rule.rest)
                for rank, rule in enumerate(rules)
                if rule.stay or rule.refuse or rule.rest is not None
            ]
