"""A tree put together one node at a time, parents first, as the file readers need."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from combitree import _core
from combitree.tree.nodes import NO_ANSWER, CategorySets, Nodes, Surrogate, Unlisted, Way


@dataclass(slots=True)
class Cut:
    """A rule on numbers. x <= threshold goes left, unless it is a `reversed` surrogate."""

    feature: int
    threshold: float
    reversed: bool = False


@dataclass(slots=True)
class Grouping:
    """A rule on categories. cpp/core/tree/tree.hpp explains the parts."""

    feature: int
    left: list[int]
    right: list[int] = field(default_factory=list)
    stay: list[int] = field(default_factory=list)
    refuse: list[int] = field(default_factory=list)
    rest: Way | None = None


Rule = Cut | Grouping
# A node's class shares or its one regression value, and its class's column or -1.
Prediction = tuple[list[float], int]


class TreeBuilder:
    """predictions, counts: by node. A split that has None gets them from its children."""

    def __init__(self, width: int) -> None:
        self.predictions: list[Prediction | None] = []
        self.counts: list[float | None] = []
        self._width = width
        self._parents: list[int] = []
        self._splits: dict[int, tuple[list[Rule], Way]] = {}

    def add(self, parent: int, prediction: Prediction | None, count: float | None) -> int:
        """Add nodes depth first, and left before right. The root's parent is -1.

        A leaf with no prediction is one where the source gives none.
        """
        self._parents.append(parent)
        self.predictions.append(prediction)
        self.counts.append(count)
        return len(self.counts) - 1

    def split(self, node: int, rules: list[Rule], fallback: Way) -> None:
        """`rules` are the split's own and then its surrogates."""
        self._splits[node] = rules, fallback

    def path(self, parent: int) -> Iterator[tuple[list[Rule], Way, Way]]:
        """The rules, fallback and side of each split above the next child of `parent`."""
        node = len(self._parents)
        while parent >= 0:
            yield *self._splits[parent], Way.LEFT if node == parent + 1 else Way.RIGHT
            node, parent = parent, self._parents[parent]

    def finish(self) -> _core.Tree:
        size = len(self._parents)
        _core.require_memory(16.0 * size * self._width, "the tree's class shares")
        parents, children = np.array(self._parents[1:], np.int64), np.arange(1, size)
        (left, right), is_left = np.full((2, size), -1), children == parents + 1
        left[parents[is_left]], right[parents[~is_left]] = children[is_left], children[~is_left]
        counts, predictions = self._completed(right.tolist())
        values, labels = zip(*predictions, strict=True)
        nodes = Nodes(
            left,
            right,
            feature=np.full(size, -1),
            threshold=np.zeros(size),
            fallback=np.full(size, Way.REFUSE.value),
            count=np.array(counts, np.float64),
            label=np.array(labels),
            values=np.array(values, np.float64),
        )
        self._write_rules(nodes)
        return nodes.build()

    def _completed(self, rights: list[int]) -> tuple[list[float], list[Prediction]]:
        counts, known = [count or 0.0 for count in self.counts], list(self.predictions)
        for node in reversed(self._splits):
            left, right = node + 1, rights[node]
            below = counts[left] + counts[right]
            if self.counts[node] is None:
                counts[node] = below
            if known[node] is None:
                first, second = known[left] or known[right], known[right] or known[left]
                if first and second:
                    share = counts[left] / below if below > 0 else 0.5
                    pairs = zip(first[0], second[0], strict=True)
                    known[node] = [share * a + (1 - share) * b for a, b in pairs], -1
        # A consensus still needs values where there is no answer. They are the parent's.
        predictions: list[Prediction] = []
        for node, prediction in enumerate(known):
            if prediction is None:
                values = predictions[self._parents[node]][0] if node else [0.0] * self._width
                prediction = values, -1 if node in self._splits else NO_ANSWER
            predictions.append(prediction)
        return counts, predictions

    def _write_rules(self, nodes: Nodes) -> None:
        splits = list(self._splits)
        own = [rules[0] for rules, _ in self._splits.values()]
        nodes.feature[splits] = [rule.feature for rule in own]
        nodes.threshold[splits] = [rule.threshold if type(rule) is Cut else 0 for rule in own]
        nodes.fallback[splits] = [fallback for _, fallback in self._splits.values()]
        for node, (rules, _) in self._splits.items():
            for rank, rule in enumerate(rules):
                if isinstance(rule, Cut):
                    if rank:
                        cut = Surrogate(node, rule.feature, rule.threshold, [], [], rule.reversed)
                        nodes.surrogates.append(cut)
                    continue
                if rank:
                    sides = Surrogate(node, rule.feature, None, rule.left, rule.right, False)
                    nodes.surrogates.append(sides)
                else:
                    nodes.sets.append(CategorySets(node, rule.left, rule.right))
                if rule.stay or rule.refuse or rule.rest is not None:
                    nodes.unlisted.append(Unlisted(node, rank, rule.stay, rule.refuse, rule.rest))
