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
    if all(_adds_up(node, rounding) for node in nodes if node.children):
        return
    if abs(float(nodes[0].fields.value) - 1) < 1e-6:
        raise FileFault(
            nodes[0].line,
            "this is a survival tree (method='exp'): its values are event rates relative to its "
            "own root, not means. Only classification and regression trees are read",
        )
    warnings.warn(
        "the values and deviances in rpart's printout are not plain means and sums of squares. "
        "The tree predicts the printed values, as R does: weighted means if it was fitted with "
        "weights, and event rates if it is a Poisson or a survival tree",
        stacklevel=5,
    )


def _adds_up(parent: Node, rounding: float) -> bool:
    """Whether a split obeys the analysis of variance, up to a relative `rounding`."""
    whole, left, right = (node.fields for node in (parent, *parent.children))
    if left.rows + right.rows < whole.rows:  # Rows with gaps stopped here.
        return True
    mean, low, high = (float(fields.value) for fields in (whole, left, right))
    share = left.rows / whole.rows
    blur, gap = 2 * rounding * max(abs(low), abs(high)), abs(high - low)
    least, most = (share * right.rows * x * x for x in (max(0, gap - blur), gap + blur))
    fall, slack = whole.loss - left.loss - right.loss, 2 * rounding * whole.loss
    centred = abs(share * low + (1 - share) * high - mean) <= blur
    return centred and least - slack <= fall <= most + slack
