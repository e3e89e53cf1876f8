"""Which cells of a column can come to a place in a tree, given the splits above it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from combitree.readers.tree_builder import Cut, Rule
from combitree.tree.nodes import Way


@dataclass(slots=True)
class Reach:
    """Numbers with low < x <= high, or categories whose codes are not `gone`.

    others: whether a category that the file never names can.
    """

    low: float = -math.inf
    high: float = math.inf
    gone: set[int] = field(default_factory=set)
    others: bool = True
    missing: bool = True


def reach_of(feature: int, path: Iterable[tuple[list[Rule], Way, Way]]) -> Reach:
    reach = Reach()
    for (rule, *surrogates), fallback, side in path:
        if rule.feature != feature:
            continue
        takes_missing = bool(surrogates) or fallback == side
        reach.missing &= takes_missing
        if not isinstance(rule, Cut):
            reach.gone.update(rule.right if side == Way.LEFT else rule.left, rule.stay, rule.refuse)
            reach.others &= takes_missing if rule.rest is None else rule.rest == side
        elif side == Way.LEFT:
            reach.high = min(reach.high, rule.threshold)
        else:
            reach.low = max(reach.low, rule.threshold)
    return reach
