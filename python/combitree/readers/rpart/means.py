"""Survival and Poisson trees print like regression trees, but their figures add up otherwise."""

import warnings
from decimal import Decimal

from combitree.readers.refusals import FileFault
from combitree.readers.rpart.lines import Node


def require_means(nodes: list[Node]) -> None:
    """Refuse a survival tree, and warn of any other whose values are not plain means."""
    figures = (x for node in nodes for x in (node.fields.loss, float(node.fields.value)))
    digits = max(len(Decimal(repr(x)).normalize().as_tuple().digits) for x in figures)
    rounding = 10.0 ** (1 - min(digits, 7))
    # A split tells nothing if rows with gaps stopped at it.
    whole = [n for n in nodes if sum(child.fields.rows for child in n.children) == n.fields.rows]
    adds_up, root = all(_adds_up(node, rounding) for node in whole), nodes[0].fields
    if abs(float(root.value) - 1) < 1e-6 and root.loss > 0 and not (whole and adds_up):
        raise FileFault(
            nodes[0].line,
            "this is a survival tree (method='exp'): its values are event rates relative to its "
            "own root, not means. Only classification and regression trees are read",
        )
    if adds_up:
        return
    warnings.warn(
        "the values and deviances in rpart's printout are not plain means and sums of squares. "
        "The tree predicts the printed values, as R does: weighted means if it was fitted with "
        "weights, and event rates if it is a Poisson or a survival tree",
        stacklevel=5,
    )


def _adds_up(parent: Node, rounding: float) -> bool:
    """Whether a split obeys the analysis of variance, up to a relative `rounding`."""
    whole, left, right = (node.fields for node in (parent, *parent.children))
    mean, low, high = (float(fields.value) for fields in (whole, left, right))
    share = left.rows / whole.rows
    blur, gap = 2 * rounding * max(abs(low), abs(high)), abs(high - low)
    least, most = (share * right.rows * x * x for x in (max(0, gap - blur), gap + blur))
    fall, slack = whole.loss - left.loss - right.loss, 2 * rounding * whole.loss
    centred = abs(share * low + (1 - share) * high - mean) <= blur
    return centred and least - slack <= fall <= most + slack
