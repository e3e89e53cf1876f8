"""A TreeModel's Nodes as one binary tree."""

from dataclasses import dataclass

from combitree import _core
from combitree.readers.pmml.chains import Chain, chain_of, chain_of_halves
from combitree.readers.pmml.fields import Column
from combitree.readers.pmml.nodes import Node, Target
from combitree.readers.pmml.reach import Reach, reach_of
from combitree.readers.pmml.siblings import Budget, Later, Outcome, Strategies
from combitree.readers.tree_builder import Grouping, Rule, TreeBuilder
from combitree.tree.nodes import Way

_NODE_COST = 100  # In the budget's steps. It counts because a subtree may be needed twice.
_FIRST = Later(0)


@dataclass(slots=True)
class _Family:
    """A Node whose children are being laid out.

    top: the first of its splits, which takes its figures.
    keeps: rows can stay at that split, which then needs the Node's own prediction.
    """

    node: Node
    top: int = -1
    keeps: bool = False


@dataclass(slots=True)
class _Link:
    """A chain from its split `index` on."""

    chain: Chain
    index: int


class Converter:
    def __init__(self, target: Target, features: dict[Column, int], budget: Budget) -> None:
        self._target, self._features, self._budget = target, features, budget

    def convert(self, nodes: list[Node], strategies: Strategies) -> _core.Tree:
        classes, predict, spend = self._target.classes, self._target.prediction, self._budget.spend
        width = 1 if classes is None else len(classes)
        tree, totals = TreeBuilder(width), None
        pending: list[tuple[int, _Family, Outcome | _Link]] = [(-1, _Family(nodes[0]), nodes[0])]
        while pending:
            parent, family, place = pending.pop()
            spend(_NODE_COST + width, family.node.element)
            if isinstance(place, Node):
                if not place.children:
                    tree.add(parent, predict(place), place.count)
                    continue
                family, place = _Family(place), _FIRST
            if isinstance(place, Later):
                chain, index = self._chain(tree, parent, family.node, place, strategies), 0
            elif isinstance(place, _Link):
                chain, index = place.chain, place.index
            elif place is Way.STAY:
                totals = _counts_are_totals(nodes) if totals is None else totals
                self._add_own_leaf(tree, parent, family, totals)
                continue
            else:
                tree.add(parent, None, None)
                continue
            if not chain.splits:
                pending.append((parent, family, chain.ends[0]))
                continue
            (rules, fallback), node = chain.splits[index], family.node
            keeps = index == 0 and _keeps_rows(rules, fallback)
            if family.top < 0:
                split = family.top = tree.add(parent, predict(node), node.count)
                family.keeps = keeps
            else:
                split = tree.add(parent, predict(node) if keeps else None, None)
            tree.split(split, rules, fallback)
            last = index + 1 == len(chain.splits)
            pending.append((split, family, chain.ends[-1] if last else _Link(chain, index + 1)))
            pending.append((split, family, chain.ends[index]))
        if not any(tree.predictions):
            raise nodes[0].element.fault("gives no prediction for any row")
        return tree.finish()

    def _chain(
        self, tree: TreeBuilder, parent: int, node: Node, later: Later, strategies: Strategies
    ) -> Chain:
        halves = None if later.rest else strategies.halves(node, later.start)
        if halves and (chain := chain_of_halves(halves, self._features)):
            return chain

        def reach(feature: int) -> Reach:
            path = list(tree.path(parent))
            self._budget.spend(len(path), node.element)
            return reach_of(feature, path)

        return chain_of(strategies.run(node, later), self._features, node.element, reach)

    def _add_own_leaf(self, tree: TreeBuilder, parent: int, family: _Family, totals: bool) -> None:
        node = family.node
        if node.score is None:
            raise node.element.fault("has no score for the rows that its children do not take")
        count = node.count
        if count is not None and totals:
            count = max(0, count - _rows_below(node))
        tree.add(parent, self._target.prediction(node), count)
        if family.top >= 0:  # The Node's figures were this leaf's, and not its splits'.
            tree.counts[family.top] = None
            if not family.keeps:
                tree.predictions[family.top] = None


def _keeps_rows(rules: list[Rule], fallback: Way) -> bool:
    for rule in rules:
        if isinstance(rule, Grouping) and (rule.stay or rule.rest is Way.STAY):
            return True
    return fallback is Way.STAY


def _counts_are_totals(nodes: list[Node]) -> bool:
    """JPMML's compact trees keep the figures of a last child in its parent, in place of totals."""
    return all(n.count is None or n.count >= _rows_below(n) * (1 - 1e-9) for n in nodes)


def _rows_below(node: Node) -> float:
    return sum(child.count or 0 for child in node.children)
