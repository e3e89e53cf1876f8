"""The text that R's print(rpart_fit) writes."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.schema import Schema
from combitree.readers.draft import Draft, Prediction, Rule
from combitree.readers.refusals import FileFault, excerpt
from combitree.readers.rpart.classes import class_order
from combitree.readers.rpart.conditions import Condition, condition_of
from combitree.readers.rpart.lines import Node, parse
from combitree.splits import Way
from combitree.tree import Tree


def read_rpart(data: bytes, classes: NDArray[Any] | None) -> Tree:
    nodes = parse(data)
    conditions = {node: condition_of(node) for node in nodes if node.children}
    schema = _schema(conditions)
    labels = class_order(nodes, classes) if nodes[0].shares else []
    if not labels:
        _require_means(nodes)
    features = {name: feature for feature, name in enumerate(schema.names)}
    columns = {label: column for column, label in enumerate(labels)}
    codes = {f: {v: code for code, v in enumerate(own)} for f, own in schema.categories.items()}

    draft, pending = Draft(len(labels) or 1), [(-1, nodes[0])]
    while pending:
        parent, node = pending.pop()
        index = draft.add(parent, _prediction(node, columns), node.fields.rows)
        if condition := conditions.get(node):
            feature = features[condition.name]
            sides = [sorted(codes[feature][v] for v in side) for side in condition.sides]
            left, right = sides or ([], [])
            # R tries surrogates on a row that the split cannot place, and does not print them.
            draft.split(index, [Rule(feature, condition.threshold, left, right)], Way.REFUSE)
            pending += [(index, child) for child in reversed(condition.children)]
    return Tree(draft.finish(), schema, np.array(labels) if labels else None, needs_names=True)


def _schema(conditions: dict[Node, Condition]) -> Schema:
    levels: dict[str, set[str]] = {}
    numeric: dict[str, bool] = {}
    for condition in conditions.values():
        name = condition.name
        if numeric.setdefault(name, not condition.sides) != (not condition.sides):
            problem = f"{excerpt(name)} is split both as a number and as a category"
            raise FileFault(condition.children[0].line, problem)
        levels.setdefault(name, set()).update(*condition.sides)
    categories = {f: tuple(sorted(own)) for f, own in enumerate(levels.values()) if own}
    return Schema(tuple(levels), categories)


def _prediction(node: Node, columns: dict[str, int]) -> Prediction:
    if not columns:
        return Prediction({0: float(node.fields.value)})
    total = sum(node.shares)  # Not quite 1 where R has rounded them.
    shares = {column: share / total for column, share in enumerate(node.shares)}
    return Prediction(shares, columns[node.fields.value])


def _require_means(nodes: list[Node]) -> None:
    """Survival and Poisson trees print like regression trees, but add up otherwise."""
    if all(_adds_up(node) for node in nodes if node.children):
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


def _adds_up(parent: Node) -> bool:
    """Whether a split obeys the analysis of variance, as far as three digits tell."""
    family = [node.fields for node in (parent, *parent.children)]
    rows, loss, mean = np.array([(f.rows, f.loss, float(f.value)) for f in family]).T
    if rows[1] + rows[2] < rows[0]:  # Rows with gaps stopped here.
        return True
    blur, gap = 0.005 * abs(mean).max(), abs(mean[1] - mean[2])
    between = rows[1] * rows[2] / rows[0] * np.array([max(0, gap - 2 * blur), gap + 2 * blur]) ** 2
    fall, slack = loss[0] - loss[1] - loss[2], 0.01 * loss[0]
    centred = abs(rows[1:] @ mean[1:] / rows[0] - mean[0]) <= 2 * blur
    return bool(centred and between[0] - slack <= fall <= between[1] + slack)
