"""A tree as a table, with a row for each leaf."""

from typing import Any, NamedTuple

import numpy as np

from combitree.export.models import combiner_in, tree_in
from combitree.tree.nodes import NO_ANSWER
from combitree.tree.splits import joined


class LeafRule(NamedTuple):
    """leaf: the number that `apply` gives, and that the text and the pictures show.
    rows: its training rows, or None if the tree's source does not count them.
    prediction: what `predict` gives there, or None where the source has no answer.
    values: {class: share}, a selection tree's {option: mean loss}, or the predicted number.
    """

    leaf: int
    rule: str
    rows: float | None
    prediction: Any
    values: Any


class RegionRule(NamedTuple):
    """weights: {model: weight}. intercept: a number.

    With more than two classes, or with quantiles, each is a dict of such by class or level.
    """

    leaf: int
    rule: str
    rows: float
    weights: dict[Any, Any]
    intercept: Any


def export_rules(model: Any, missing: bool = False) -> list[LeafRule] | list[RegionRule]:
    """A record for each leaf, from left to right. `pandas.DataFrame` makes them a table.

    model: a Tree, a fitted ConsensusTree or SelectionTree, or a combination tree or its stack.
    missing: say where missing values go for all columns, not only those that had some in training.
        A category that a rule does not list goes with them.
    """
    if (combiner := combiner_in(model)) is not None:
        return _region_rules(combiner, missing)
    tree = tree_in(model, "model")
    nodes, answers = tree._splits.nodes, tree._answers.tolist()
    values = getattr(model, "node_losses_", nodes.values).tolist()
    classes, counts = None if tree.classes is None else tree.classes.tolist(), nodes.count.copy()
    splits = nodes.splits  # Rows that stay at a split are those that its children lack.
    counts[splits] -= nodes.count[nodes.left[splits]] + nodes.count[nodes.right[splits]]
    records = []
    for node, rule in tree._splits.rules(set(tree.structure.features) if missing else ()).items():
        rows = _whole(max(counts[node], 0)) if nodes.count[0] else None
        own = values[node][0] if classes is None else dict(zip(classes, values[node], strict=True))
        answer = (None, None) if nodes.label[node] == NO_ANSWER else (answers[node], own)
        records.append(LeafRule(node, rule, rows, *answer))
    return records


def _region_rules(combiner: Any, missing: bool) -> list[RegionRule]:
    from combitree.combination.regions import regions_of

    if not hasattr(combiner, "n_leaves_"):
        raise TypeError(
            f"a {type(combiner).__name__} adds up many trees, so it has no one table of rules; "
            "use export_sql, or fit a combination tree"
        )
    labels, records = combiner._outputs().labels, []
    gaps = combiner.blend_.features if missing else combiner.features_with_gaps_
    for number, region in enumerate(regions_of(combiner, gaps)):
        weights = [
            dict(zip(combiner.model_names_, w, strict=True)) for w in region.weights.T.tolist()
        ]
        parts: list[Any] = [weights, region.intercepts.tolist()]
        if labels is None or len(labels) != len(weights):
            parts = [part[0] for part in parts]
        else:
            parts = [dict(zip(np.asarray(labels).tolist(), part, strict=True)) for part in parts]
        records.append(RegionRule(number, joined(region.conditions), _whole(region.rows), *parts))
    return records


def _whole(rows: float) -> float:
    return int(rows) if rows % 1 == 0 else float(rows)
