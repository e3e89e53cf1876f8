"""Splits lowered to plain predicates on one column. Text, plots, rules and SQL all start here."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from combitree.tree.nodes import Nodes, Way

_WAYS = _LEFT, _RIGHT, _STAY, _ = tuple(Way)  # An enum is slow to give its members.


class Interval(NamedTuple):
    """The numbers with low < x <= high, and a missing cell if `missing`. None is no bound."""

    feature: int
    low: float | None = None
    high: float | None = None
    missing: bool = False

    @property
    def has_values(self) -> bool:
        return self.low is None or self.low < (math.inf if self.high is None else self.high)

    def __and__(self, other: Any) -> "Interval":
        _, low, high, missing = other
        if self.low is not None and (low is None or low < self.low):
            low = self.low
        if self.high is not None and (high is None or high > self.high):
            high = self.high
        return Interval(self.feature, low, high, missing and self.missing)


class Among(NamedTuple):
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
        self.fallbacks = [_WAYS[way] for way in nodes.fallback.tolist()]
        self._lefts, self._rights = nodes.left.tolist(), nodes.right.tolist()
        self._features, self._thresholds = nodes.feature.tolist(), nodes.threshold.tolist()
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
        feature = self._features[node]
        if node in self._sets:
            own = self._grouping(node, 0, feature, *self._sets[node])
        else:
            own = _cut(feature, self._thresholds[node])
        return [own, *self._surrogates.get(node, ())]

    def has_surrogates(self, node: int) -> bool:
        return node in self._surrogates

    def ways(self, node: int) -> Test:
        """The same as one test of the split's own column, which is exact without surrogates."""
        fallback = self.fallbacks[node]
        if node not in self._sets:
            return _cut(self._features[node], self._thresholds[node], fallback)
        test = self.tests(node)[0]
        left = test[Way.LEFT]
        assert isinstance(left, Among)
        found = test.get(fallback, Among(left.feature, frozenset(), left.listed | left.barred))
        unlisted = self._unlisted.get((node, 0))
        if isinstance(found, Among) and (unlisted is None or unlisted.rest is None):
            found = found._replace(others=True)
        return test | {fallback: found._replace(missing=True)}

    def ends(self) -> Iterator[tuple[int, list[Predicate]]]:
        """Each node where rows get their answer, from left to right, with a predicate for each
        column on the way there. They are the leaves, and any splits at which rows stay."""
        pending: list[tuple[int, dict[int, Predicate], bool]] = [(0, {}, False)]
        while pending:
            node, path, stays = pending.pop()
            if stays or self._lefts[node] < 0:
                yield node, list(path.values())
                continue
            ways, left, right = self.ways(node), self._lefts[node], self._rights[node]
            for way, end in (_STAY, node), (_RIGHT, right), (_LEFT, left):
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


def _cut(feature: int, threshold: float, missing: Way | None = None) -> Test:
    high = None if threshold == math.inf else threshold
    test: Test = {
        _LEFT: Interval(feature, None, high, missing is _LEFT),
        _RIGHT: Interval(feature, threshold, None, missing is _RIGHT),
    }
    if missing is not None and missing not in test:
        test[missing] = Interval(feature, math.inf, None, True)
    return test
