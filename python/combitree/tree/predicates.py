"""Splits lowered to plain predicates on one column. Text, plots, rules and SQL all start here."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from combitree.tree.nodes import Nodes, Way


@dataclass(frozen=True, slots=True)
class Interval:
    """The numbers with low < x <= high, and a missing cell if `missing`. None is no bound."""

    feature: int
    low: float | None = None
    high: float | None = None
    missing: bool = False

    @property
    def has_values(self) -> bool:
        return self.low is None or self.low < (math.inf if self.high is None else self.high)

    def __and__(self, other: Any) -> "Interval":
        lows = [low for low in (self.low, other.low) if low is not None]
        highs = [high for high in (self.high, other.high) if high is not None]
        missing = self.missing and other.missing
        return Interval(self.feature, max(lows, default=None), min(highs, default=None), missing)


@dataclass(frozen=True, slots=True)
class Among:
    """The categories whose codes are `listed`, and a missing cell if `missing`.

    others: it also takes every category that is not `barred`, even one that fit never saw.
    open: it does so in their own right, and not because they go as missing cells do.
    """

    feature: int
    listed: frozenset[int]
    barred: frozenset[int]
    others: bool = False
    open: bool = False
    missing: bool = False

    @property
    def has_values(self) -> bool:
        return bool(self.listed) or self.others

    def takes(self, code: int) -> bool:
        return code in self.listed or (self.others and code not in self.barred)

    def __and__(self, other: Any) -> "Among":
        return Among(
            self.feature,
            frozenset(c for c in self.listed | other.listed if self.takes(c) and other.takes(c)),
            self.barred | other.barred,
            self.others and other.others,
            self.open and other.open,
            self.missing and other.missing,
        )


Predicate = Interval | Among
Test = dict[Way, Predicate]  # The cells that go each way. It leaves all others to the next test.


class Predicates:
    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        self._sets = {node: (left, right) for node, left, right in nodes.sets}
        self._unlisted = {(each.node, each.rank): each for each in nodes.unlisted}
        self._surrogates: dict[int, list[Test]] = {}
        for node, feature, threshold, left, right, turned in nodes.surrogates:
            known = self._surrogates.setdefault(node, [])
            if threshold is None:
                test = self._grouping(node, len(known) + 1, feature, left, right)
            else:
                test = _cut(feature, threshold)
            turn = {Way.LEFT: Way.RIGHT, Way.RIGHT: Way.LEFT} if turned else {}
            known.append({turn.get(way, way): cells for way, cells in test.items()})

    def tests(self, node: int) -> list[Test]:
        """A split's own test and then its surrogates. Rows that none places take its fallback."""
        feature = int(self.nodes.feature[node])
        if node in self._sets:
            own = self._grouping(node, 0, feature, *self._sets[node])
        else:
            own = _cut(feature, float(self.nodes.threshold[node]))
        return [own, *self._surrogates.get(node, ())]

    def ways(self, node: int) -> Test:
        """The same as one test of the split's own column, which is exact without surrogates."""
        test, fallback = self.tests(node)[0], Way(self.nodes.fallback[node])
        left = test[Way.LEFT]
        if isinstance(left, Interval):
            cells = test.get(fallback, Interval(left.feature, low=math.inf))
            return test | {fallback: replace(cells, missing=True)}
        found = test.get(fallback, Among(left.feature, frozenset(), left.listed | left.barred))
        unlisted = self._unlisted.get((node, 0))
        if isinstance(found, Among) and (unlisted is None or unlisted.rest is None):
            found = replace(found, others=True)
        return test | {fallback: replace(found, missing=True)}

    def ends(self) -> Iterator[tuple[int, list[Predicate]]]:
        """Each node where rows get their answer, from left to right, with a predicate for each
        column on the way there. They are the leaves, and any splits at which rows stay."""
        pending: list[tuple[int, dict[int, Predicate], bool]] = [(0, {}, False)]
        while pending:
            node, path, stays = pending.pop()
            if stays or self.nodes.is_leaf(node):
                yield node, list(path.values())
                continue
            ways, (left, right) = self.ways(node), self.nodes.children(node)
            for way, end in (Way.STAY, node), (Way.RIGHT, right), (Way.LEFT, left):
                if (cells := ways.get(way)) is None:
                    continue
                if cells.feature in path:
                    cells = path[cells.feature] & cells
                if end != node or cells.has_values or cells.missing:
                    pending.append((end, path | {cells.feature: cells}, end == node))

    def _grouping(
        self, node: int, rank: int, feature: int, left: list[int], right: list[int]
    ) -> Test:
        groups, rest = {Way.LEFT: left, Way.RIGHT: right}, None
        if unlisted := self._unlisted.get((node, rank)):
            rest = unlisted.rest
            for way, codes in (Way.STAY, unlisted.stay), (Way.REFUSE, unlisted.refuse):
                if codes or rest == way:
                    groups[way] = codes
        named = frozenset().union(*groups.values())
        return {
            way: Among(feature, frozenset(codes), named.difference(codes), rest == way, rest == way)
            for way, codes in groups.items()
        }


def _cut(feature: int, threshold: float) -> Test:
    return {
        Way.LEFT: Interval(feature, high=None if threshold == math.inf else threshold),
        Way.RIGHT: Interval(feature, low=threshold),
    }
