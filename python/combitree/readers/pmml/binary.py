"""A TreeModel's Nodes as one binary tree."""

from dataclasses import dataclass

from combitree import _core
from combitree.readers.draft import Draft
from combitree.readers.pmml.chains import Chain, chain_of
from combitree.readers.pmml.fields import Column
from combitree.readers.pmml.nodes import Node, Target
from combitree.readers.pmml.siblings import Budget, Later, Outcome, Strategies
from combitree.tree.nodes import Way

_NODE_COST = 100  # In the budget's steps. It counts because a subtree may be needed twice.


@dataclass(slots=True)
class _Family:
    """A Node, and the chain of each of its runs by the run's first child."""

    node: Node
    chains: dict[int, Chain]

    @property
    def has_own_leaf(self) -> bool:
        return any(Way.STAY in chain.ends for chain in self.chains.values())


@dataclass(frozen=True, slots=True)
class _Link:
    """A chain from its split `index` on."""

    chain: Chain
    index: int


class Converter:
    def __init__(self, target: Target, features: dict[Column, int], budget: Budget) -> None:
        self._target, self._features, self._budget = target, features, budget

    def convert(self, nodes: list[Node], strategies: Strategies) -> _core.Tree:
        classes = self._target.classes
        width = 1 if classes is None else len(classes)
        draft = Draft(width)
        # JPMML's compact trees keep the figures of a last child in its parent, in place of totals.
        totals = all(n.count is None or n.count >= _rows_below(n) * (1 - 1e-9) for n in nodes)
        pending: list[tuple[int, _Family, Outcome | _Link]] = [
            (-1, _Family(nodes[0], {}), nodes[0])
        ]
        while pending:
            parent, family, place = pending.pop()
            self._budget.spend(_NODE_COST + width, family.node.element)
            prediction, count = None, None
            if isinstance(place, Node):
                family = _Family(place, self._chains(place, strategies))
                if not family.has_own_leaf:
                    prediction, count = self._target.prediction(place), place.count
                if not place.children:
                    draft.add(parent, prediction, count)
                    continue
                place = Later(0)
            if isinstance(place, Later):
                place = _Link(family.chains[place.start], 0)
            if isinstance(place, Way):
                self._add_own_leaf(draft, parent, family.node, totals)
            elif place.index == len(place.chain.splits):
                pending.append((parent, family, place.chain.ends[-1]))
            else:
                rules, fallback = place.chain.splits[place.index]
                stays = any(rule.stay or rule.rest == Way.STAY for rule in rules)
                if place.index == 0 and (stays or fallback == Way.STAY):
                    prediction = self._target.prediction(family.node)
                split = draft.add(parent, prediction, count)
                draft.split(split, rules, fallback)
                pending.append((split, family, _Link(place.chain, place.index + 1)))
                pending.append((split, family, place.chain.ends[place.index]))
        return draft.finish()

    def _chains(self, node: Node, strategies: Strategies) -> dict[int, Chain]:
        chains: dict[int, Chain] = {}
        pending = [Later(0)] if node.children else []
        for later in pending:  # The list grows while a run leaves rows for the next.
            chain = chain_of(strategies.run(node, later.start), self._features, node.element)
            chains[later.start] = chain
            pending += {end for end in chain.ends if isinstance(end, Later)}
        return chains

    def _add_own_leaf(self, draft: Draft, parent: int, node: Node, totals: bool) -> None:
        if node.score is None:
            raise node.element.fault("has no score for the rows that its children do not take")
        count = node.count
        if count is not None and totals:
            count = max(0, count - _rows_below(node))
        draft.add(parent, self._target.prediction(node), count)


def _rows_below(node: Node) -> float:
    return sum(child.count or 0 for child in node.children)
