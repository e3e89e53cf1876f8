"""Combination trees, consensus trees and imported trees, with a table of their leaves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from combitree.combination.regions import coefficients
from combitree.combination.tree import CombinationTree
from combitree.consensus.estimator import ConsensusTree
from combitree.consensus.mallows import MallowsModel
from combitree.consensus.mixture import MallowsMixture
from combitree.consensus.support import SplitSupport
from combitree.data.options import check_integer
from combitree.plot import columns, style
from combitree.plot.branches import Branches
from combitree.plot.combiners import ClassView, heaviest, unwrapped
from combitree.plot.sketch import Sketch
from combitree.splits import Splits
from combitree.tree import Tree

_MOST_MODELS = 10


def tree(
    model: Any,
    *,
    max_depth: int | None = None,
    label: Any = None,
    component: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree, with each region's weights, or its leaves' class shares and splits' support.

    model: a CombinationTree, a LocalStackingClassifier with one, a ConsensusTree, a MallowsMixture,
        a MallowsModel or a Tree.
    max_depth: the most levels of splits to draw. At most 64 leaves are drawn in any case.
    label: for a combination tree, the class whose weights to show; by default their mean.
    component: for a mixture, which centre to draw; by default the heaviest.
    ax: where to draw, scaled to fit; by default a new figure of the size that the tree needs.
    """
    return sketch_of(model, max_depth, label, component).draw(ax)


def sketch_of(
    model: Any, max_depth: int | None = None, label: Any = None, component: int | None = None
) -> Sketch:
    model = unwrapped(model)
    if max_depth is not None:
        max_depth = check_integer("max_depth", max_depth, 0, also="None")
    if component is not None and not isinstance(model, MallowsMixture):
        raise ValueError(f"component is for a MallowsMixture; got a {type(model).__name__}")
    if isinstance(model, CombinationTree):
        return _combination(model, max_depth, ClassView(model, label))
    centre, support = _centre(model, component)
    if label is not None:
        raise ValueError(f"label is for a combination tree; got a {type(model).__name__}")
    return _predictor(centre, support, max_depth)


def _centre(model: Any, component: int | None) -> tuple[Tree, Sequence[SplitSupport]]:
    if isinstance(model, Tree | MallowsModel):
        return (model if isinstance(model, Tree) else model.center), ()
    if not isinstance(model, ConsensusTree | MallowsMixture):
        raise TypeError(
            f"model must be one of combitree's single trees or a MallowsMixture; got "
            f"{type(model).__name__}. Draw a boosted combiner with plot.weights or plot.regions, "
            "and another library's tree with plot.tree(read_trees(source)[0])"
        )
    check_is_fitted(model)
    if isinstance(model, ConsensusTree):
        return model.tree_, model.support_
    index = check_integer("component", component or 0, 0, model.n_components_ - 1)
    return model.trees_[index], model.supports_[index]


def _combination(model: CombinationTree, max_depth: int | None, view: ClassView) -> Sketch:
    sketch, names = Sketch(), model.model_names_
    splits = Splits(model.blend_.regions, model.schema_, imported=False)
    branches = Branches(splits, max_depth, model.features_with_gaps_)
    found = [coefficients(splits.state["values"][tip], len(names)) for tip in branches.tips]
    weights = view.of(np.array([each[0] for each in found]))
    intercepts = np.array([each[1] for each in found])

    numbers, first = [], 0
    for tip in branches.tips:
        last = first + branches.hidden.get(tip, 1) - 1
        numbers.append(f"{first}" if first == last else f"{first}\N{EN DASH}{last}")
        first = last + 1
    table = [columns.text_column(sketch, ["region"], numbers, bold=True)]
    table += _row_counts(sketch, splits, branches)
    shown = heaviest(weights, _MOST_MODELS)
    for k in shown:
        heading, colour = style.wrapped(names[k], 13, 3), style.model_colour(k)
        table.append(columns.bar_column(sketch, heading, weights[:, k], weights[:, shown], colour))
    if intercepts.any():
        favoured = intercepts.argmax(axis=1) if view.index is None else [view.index] * len(found)
        cells = [
            f"{style.signed(row[c], '+')} for {style.shortened(model.classes_[c])}"
            for row, c in zip(intercepts, favoured, strict=True)
        ]
        heading = ["largest"] * (view.index is None and len(model.classes_) > 2) + ["intercept"]
        table.append(columns.text_column(sketch, heading, cells))
    _draw(sketch, branches, table)

    blended = "log-odds" if model.blend_.pooling == "logit" else "probabilities"
    note = f"Bars: the {view.caption} of each model's {blended}."
    if len(shown) < len(names):
        note += f" These are the {len(shown)} heaviest of {len(names)} models."
    if branches.hidden:
        note += " A range of regions has the weights from before it was split."
    sketch.footnote(note)
    return sketch


def _predictor(model: Tree, support: Sequence[SplitSupport], max_depth: int | None) -> Sketch:
    sketch, splits = Sketch(), model._splits
    branches = Branches(splits, max_depth, support={split.node: split for split in support})
    values, counts = splits.state["values"][branches.tips], _row_counts(sketch, splits, branches)
    if branches.hidden:
        leaves = [f"{branches.hidden.get(tip, 1):,}" for tip in branches.tips]
        counts.append(columns.text_column(sketch, ["leaves"], leaves, "right"))
    if model.classes is None:
        colour, text_of = style.group_colour(0), "{:.4g}".format
        bars = columns.bar_column(sketch, ["prediction"], values[:, 0], values, colour, text_of)
        _draw(sketch, branches, [bars, *counts])
    else:
        answers = [style.shortened(answer) for answer in model._answers[branches.tips]]
        names, shares = _commonest_classes(model.classes, values)
        colours = [style.group_colour(index) for index in range(len(names))]
        answer = columns.text_column(sketch, ["prediction"], answers, bold=True)
        _draw(sketch, branches, [answer, columns.share_column(sketch, shares, colours), *counts])
        columns.draw_key(sketch, names, colours)
    if drawn := [split for split in support if split.node in branches.forks]:
        dashed = any(split.is_minority for split in drawn)
        sketch.footnote(
            "At each fork: the share of the sample's trees that support the split."
            + " Dashed splits have no majority." * dashed
        )
    return sketch


def _commonest_classes(
    classes: NDArray[Any], shares: NDArray[np.float64]
) -> tuple[list[str], NDArray[np.float64]]:
    """As many as have colours. The last colour, grey, may stand for several."""
    if len(classes) <= style.MOST_GROUPS + 1:
        return [style.shortened(label) for label in classes], shares
    shown = heaviest(shares, style.MOST_GROUPS)
    names = [*map(style.shortened, classes[shown]), f"{len(classes) - len(shown)} others"]
    return names, np.c_[shares[:, shown], np.delete(shares, shown, axis=1).sum(axis=1)]


def _row_counts(sketch: Sketch, splits: Splits, branches: Branches) -> list[columns.Column]:
    counts = splits.state["count"]
    cells = [style.row_count(counts[tip]) for tip in branches.tips]
    return [columns.text_column(sketch, ["rows"], cells, "right")] if counts[0] else []


def _draw(sketch: Sketch, branches: Branches, table: list[columns.Column]) -> None:
    right, rows = branches.draw(sketch, columns.heading_height(table), columns.ROW)
    columns.draw_columns(sketch, table, right, rows)
