"""A fitted selection tree in words and as a picture. `model` is a SelectionTree throughout."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from combitree.tree import Tree
from combitree.tree.checks import require, require_count, require_lengths
from combitree.tree.outline import outline

if TYPE_CHECKING:
    from combitree.drawing.sketch import Sketch

_MOST_DRAWN = 6  # Options that get a column of losses.


def totals_by_node(
    tree: Tree, ends: NDArray[np.int32], values: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The sums of (rows, columns) `values` over the rows that pass through each node."""
    nodes = tree._splits.nodes
    totals = np.column_stack([np.bincount(ends, column, len(nodes.left)) for column in values.T])
    for node in nodes.splits[::-1]:
        totals[node] = totals[nodes.left[node]] + totals[nodes.right[node]]
    return totals.astype(np.float64, copy=False)


def text_of(model: Any) -> str:
    names, losses, tree = model.options_, model.node_losses_, model.tree_
    nodes = tree._splits.nodes

    def describe(node: int) -> str:
        chosen, rows = nodes.values[node].argmax(), int(nodes.count[node])
        others = [k for k in np.argsort(losses[node], kind="stable") if k != chosen][:1]
        rival = "".join(f", against {losses[node, k]:.4g} for {names[k]}" for k in others)
        return (
            f"{names[chosen]} (loss {losses[node, chosen]:.4g}{rival}; "
            f"{rows} row{'s' * (rows != 1)})"
        )

    return f"{_heading(model)}\n{outline(tree._splits, describe)}"


def _heading(model: Any) -> str:
    best = model.node_losses_[0].argmin()
    ours, single = f"{model.loss_:.4g}", f"{model.node_losses_[0, best]:.4g}"
    if model.prices_ is not None:
        ours += f" at a cost of {model.cost_:.4g}"
        single += f" at {model.prices_[best]:.4g}"
    return (
        f"{model.n_leaves_} {'leaf' if model.n_leaves_ == 1 else 'leaves'}: mean training loss "
        f"{ours}, against {single} for {model.options_[best]} alone"
    )


def diagram_of(model: Any, max_depth: int | None) -> "Sketch":
    from combitree.drawing import columns, style
    from combitree.drawing.branches import Branches
    from combitree.drawing.diagrams import draw_tree, row_counts
    from combitree.drawing.sketch import Sketch

    splits = model.tree_._splits
    sketch, branches = Sketch(), Branches(splits, max_depth)
    shares, losses = splits.nodes.values, model.node_losses_[branches.tips]
    cells = [
        style.shortened(model.options_[row.argmax()]) if np.count_nonzero(row) == 1 else "several"
        for row in shares[branches.tips]
    ]
    table = [columns.text_column(sketch, ["choice"], cells, bold=True)]
    shown = np.sort(np.lexsort((model.node_losses_[0], -shares[0]))[:_MOST_DRAWN])
    for k in shown:
        heading, colour = style.wrapped(model.options_[k], 14, 2), style.model_colour(k)
        table.append(
            columns.bar_column(
                sketch, heading, losses[:, k], losses[:, shown], colour, style.three_digits
            )
        )
    draw_tree(sketch, branches, [*table, *row_counts(sketch, splits, branches)])
    rest = len(model.options_) - len(shown)
    sketch.footnote(
        f"Bars: each option's mean loss{f', but for the {rest} chosen least' * (rest > 0)}. "
        f"{_heading(model)}."
    )
    return sketch


def check_selection(model: Any) -> None:
    classes = model.tree_.classes
    require(
        classes is not None and classes.tolist() == model.options_.tolist(),
        "options are not the tree's classes",
    )
    require_lengths(model, len(classes), "prices")
    require_lengths(model, model.tree_.structure.size, "node_losses")
    require_count(model.node_losses_.shape[1], len(classes), "node_losses", "columns")
    priced = {part is None for part in (model.prices_, model.cost_, model.cost_path_)}
    require(len(priced) == 1, "prices, cost and cost_path do not go together")
    for name in ("cv_results", "cost_path"):
        if (table := getattr(model, f"{name}_")) is not None:
            require(len(set(map(len, table.values()))) == 1, f"{name} has unequal columns")
