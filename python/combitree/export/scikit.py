"""A tree as one of scikit-learn's, for the tools that take only those."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF, TREE_UNDEFINED
from sklearn.tree._tree import Tree as Structure

from combitree.export.models import combiner_in, tree_in
from combitree.tree import Tree
from combitree.tree.nodes import NO_ANSWER, Nodes, Way
from combitree.tree.numbers import exact_bound, full_text

_ADVICE = "which a scikit-learn tree cannot express; use export_sql or export_rules"
_TIE = 1e-12  # Shares this close are equal but for rounding.


def export_sklearn(tree: Any) -> DecisionTreeClassifier | DecisionTreeRegressor:
    """A fitted scikit-learn tree with the same splits, node numbers and answers.

    tree: a Tree, or a fitted ConsensusTree or SelectionTree. Its splits must be on numbers.

    scikit-learn reads X in single precision, so a row within a ten-millionth of a threshold may go
    the other way. It also answers for missing values where the tree refuses to.
    """
    if combiner_in(tree) is not None:
        raise TypeError(f"the leaves of a {type(tree).__name__} hold weights, {_ADVICE}")
    tree = tree_in(tree, "tree")
    nodes, schema = Nodes.of(tree.structure), tree.schema
    _require_expressible(tree, nodes)
    model: Any
    if tree.classes is None:
        model, values = DecisionTreeRegressor(), nodes.values
    else:
        model, values = DecisionTreeClassifier(), _shares(tree, nodes)
        model.classes_, model.n_classes_ = tree.classes.copy(), len(tree.classes)
    model.n_features_in_ = model.max_features_ = len(schema.names)
    model.n_outputs_ = 1
    if schema.named:
        model.feature_names_in_ = np.array(schema.names, object)
    model.tree_ = Structure(len(schema.names), np.array([values.shape[1]], np.intp), 1)
    model.tree_.__setstate__(
        {
            "max_depth": max(depth for _, depth, _, _ in nodes.walk()),
            "node_count": len(values),
            "nodes": _records(tree, nodes),
            "values": np.ascontiguousarray(values[:, None]),
        }
    )
    return model


def _require_expressible(tree: Tree, nodes: Nodes) -> None:
    splits, schema = tree._splits, tree.schema
    for feature in tree.structure.features:
        if feature in schema.categories or schema.time_kind(feature):
            cells = "categories" if feature in schema.categories else "times"
            raise ValueError(
                f"the tree splits on the {cells} of {schema.names[feature]!r}, {_ADVICE}, or fit "
                "on numbers alone"
            )
    for each in nodes.surrogates:
        raise ValueError(f"the split on {splits.name(each.node)!r} has surrogates, {_ADVICE}")
    for node in nodes.splits[nodes.fallback[nodes.splits] == Way.STAY]:
        name = splits.name(node)
        raise ValueError(f"rows that lack {name!r} take the answer of its split, {_ADVICE}")
    for node in np.flatnonzero(nodes.label == NO_ANSWER):
        raise ValueError(f"leaf {node} gives no prediction, {_ADVICE}")
    for feature, _, short in schema.rounded:
        if abs(short) > 2**24 and float(f"{short:.7g}") != short:
            exact = nodes.threshold[nodes.feature == feature]
            if not all(map(_is_float32_edge, exact[np.isfinite(exact)])):
                raise ValueError(
                    f"{schema.names[feature]!r} is split at {full_text(short)}, finer than single "
                    f"precision, {_ADVICE}, or subtract a constant from the column before fit"
                )


def _is_float32_edge(threshold: float) -> bool:
    """True if it came from a model that reads X in single precision too."""
    with np.errstate(over="ignore"):
        return bool(np.float32(threshold) < np.float32(np.nextafter(threshold, np.inf)))


def _shares(tree: Tree, nodes: Nodes) -> NDArray[np.float64]:
    """scikit-learn predicts the first of the largest shares, so a tie is tipped to the label."""
    shares = nodes.values.copy()
    for node in np.flatnonzero((nodes.left < 0) & (nodes.label >= 0)):
        label, most = nodes.label[node], shares[node].max()
        if shares[node, label] < most - _TIE:
            raise ValueError(
                f"leaf {node} predicts {str(tree._answers[node])!r}, though another class has a "
                f"larger share there, {_ADVICE}"
            )
        if shares[node].argmax() != label:
            shares[node, label] = np.nextafter(most, 2)
    return shares


def _records(tree: Tree, nodes: Nodes) -> NDArray[Any]:
    records, splits = np.zeros(len(nodes.left), NODE_DTYPE), nodes.splits
    left, right = nodes.left[splits], nodes.right[splits]
    records["left_child"] = records["right_child"] = TREE_LEAF
    records["feature"] = records["threshold"] = TREE_UNDEFINED
    records["left_child"][splits], records["right_child"][splits] = left, right
    records["feature"][splits] = nodes.feature[splits]
    records["threshold"][splits] = [_in_float32(t) for t in nodes.threshold[splits].tolist()]
    counts, fallback = nodes.count.copy(), nodes.fallback[splits]
    if not counts[0]:  # The source gives none, and scikit-learn divides by them.
        counts[:] = 1
        for node in splits[::-1]:
            counts[node] = counts[nodes.left[node]] + counts[nodes.right[node]]
    to_larger = (fallback == Way.REFUSE) & (counts[left] > counts[right])
    records["missing_go_to_left"][splits] = (fallback == Way.LEFT) | to_larger
    records["weighted_n_node_samples"], records["n_node_samples"] = counts, counts.round()
    if tree.classes is None:
        records["impurity"] = _variances(nodes, counts)
    else:
        records["impurity"] = (1 - np.square(nodes.values).sum(axis=1)).clip(0)
    return records


def _in_float32(threshold: float) -> float:
    """Moved just enough that a row at the threshold goes the same way once it is rounded."""
    number, strict = exact_bound(threshold)
    with np.errstate(over="ignore"):
        rounded = float(np.float32(number))
    if np.isinf(rounded):
        return threshold
    return min(threshold, float(np.nextafter(rounded, -np.inf))) if strict else max(number, rounded)


def _variances(nodes: Nodes, counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of the predictions under each node, since a tree does not keep that of the outcome."""
    squares, means = np.zeros(len(counts)), nodes.values[:, 0]
    for node in nodes.splits[::-1]:
        for child in nodes.children(node):
            squares[node] += squares[child] + counts[child] * (means[child] - means[node]) ** 2
    return squares / np.where(counts > 0, counts, 1)
