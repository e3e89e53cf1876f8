"""The text that R's print(rpart_fit) writes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.schema import Schema
from combitree.readers.refusals import FileFault, excerpt
from combitree.readers.rpart.classes import class_order
from combitree.readers.rpart.lines import Node, parse
from combitree.readers.rpart.means import require_means
from combitree.readers.tree_builder import Cut, Grouping, Prediction, TreeBuilder
from combitree.tree import Tree
from combitree.tree.nodes import Way


def read_rpart(data: bytes, classes: NDArray[Any] | None) -> Tree:
    nodes = parse(data)
    schema = _schema(nodes)
    labels = class_order(nodes, classes) if nodes[0].shares else []
    if not labels:
        require_means(nodes)
    features = {name: feature for feature, name in enumerate(schema.names)}
    columns = {label: column for column, label in enumerate(labels)}
    codes = {f: {v: code for code, v in enumerate(own)} for f, own in schema.categories.items()}

    _require_room(nodes)
    tree, pending = TreeBuilder(len(labels) or 1), [(-1, nodes[0])]
    while pending:
        parent, node = pending.pop()
        index = tree.add(parent, _prediction(node, columns), node.fields.rows)
        if condition := node.condition:
            feature = features[condition.name]
            sides = [sorted(codes[feature][v] for v in side) for side in condition.sides]
            threshold = condition.threshold
            rule = (
                Grouping(feature, sides[0], sides[1])
                if threshold is None
                else Cut(feature, threshold)
            )
            # R tries surrogates on a row that the split cannot place, and does not print them.
            tree.split(index, [rule], Way.REFUSE)
            pending += [(index, child) for child in reversed(node.children)]
    return Tree(tree.finish(), schema, np.array(labels) if labels else None, needs_names=True)


def _schema(nodes: list[Node]) -> Schema:
    levels: dict[str, set[str]] = {}
    numeric: dict[str, bool] = {}
    for node in nodes:
        if not (condition := node.condition):
            continue
        name, own = condition.name, [level for side in condition.sides for level in side]
        if numeric.setdefault(name, not condition.sides) != (not condition.sides):
            problem = f"{excerpt(name)} is split both as a number and as a category"
            raise FileFault(node.children[0].line, problem)
        if len(set(own)) < len(own):
            raise FileFault(
                node.children[0].line,
                f"the levels of {excerpt(name)} cannot be told apart, as when they hold commas; "
                "rename them in R, or export the tree as PMML",
            )
        levels.setdefault(name, set()).update(own)
    categories = {f: tuple(sorted(own)) for f, own in enumerate(levels.values()) if own}
    return Schema(tuple(levels), categories)


def _require_room(nodes: list[Node]) -> None:
    """Rounding can print two thresholds alike, and leave no number for the rows between them."""
    pending: list[tuple[Node, dict[str, tuple[float, float]]]] = [(nodes[0], {})]
    while pending:
        node, bounds = pending.pop()
        if node.condition is None or (cut := node.condition.threshold) is None:
            pending += [(child, bounds) for child in node.children]
            continue
        name = node.condition.name
        low, high = bounds.get(name, (-math.inf, math.inf))
        if math.isfinite(cut) and not low < cut < high:
            empty = node.children[cut >= high]
            raise FileFault(
                empty.line,
                f"no value of {excerpt(name)} can reach this node, though it has "
                f"{empty.fields.rows:.0f} rows: R has rounded its threshold to an earlier one. "
                "Print the tree again after options(digits = 17)",
            )
        for child, span in zip(node.children, ((low, cut), (cut, high)), strict=True):
            pending.append((child, bounds | {name: span}))


def _prediction(node: Node, columns: dict[str, int]) -> Prediction:
    if not columns:
        return [float(node.fields.value)], -1
    total = sum(node.shares)  # Not quite 1 where R has rounded them.
    return [share / total for share in node.shares], columns[node.fields.value]
