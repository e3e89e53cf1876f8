"""Combination trees, consensus trees and imported trees, with a table of their leaves."""

from typing import Any

from matplotlib.axes import Axes
from sklearn.utils.validation import check_is_fitted

from combitree.combination.tree_learner import TreeLearner
from combitree.consensus.estimator import ConsensusTree
from combitree.consensus.mallows import MallowsModel
from combitree.consensus.mixture import MallowsMixture
from combitree.data.options import check_integer
from combitree.model import Model
from combitree.plot.combiners import unwrapped
from combitree.selection.tree import SelectionTree
from combitree.tree import Tree

_DRAWN = (TreeLearner, ConsensusTree, MallowsMixture, MallowsModel, SelectionTree, Tree)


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
        a MallowsModel, a SelectionTree or a Tree.
    max_depth: the most levels of splits to draw. At most 64 leaves are drawn in any case.
    label: for a combination tree, the class whose weights to show; by default their mean.
    component: for a mixture, which centre to draw; by default the heaviest.
    ax: where to draw, scaled to fit; by default a new figure of the size that the tree needs.
    """
    model = unwrapped(model)
    if not isinstance(model, _DRAWN):
        raise TypeError(
            f"model must be one of combitree's single trees or a MallowsMixture; got "
            f"{type(model).__name__}. Draw a boosted combiner with plot.weights or plot.regions, "
            "and another library's tree with plot.tree(read_trees(source)[0])"
        )
    if isinstance(model, Model):
        check_is_fitted(model)
    if max_depth is not None:
        max_depth = check_integer("max_depth", max_depth, 0, also="None")
    if component is not None and not isinstance(model, MallowsMixture):
        raise ValueError(f"component is for a MallowsMixture; got a {type(model).__name__}")
    if label is not None and not isinstance(model, TreeLearner):
        raise ValueError(f"label is for a combination tree; got a {type(model).__name__}")
    chosen: dict[str, Any] = {
        k: v for k, v in (("label", label), ("component", component)) if v is not None
    }
    return model._sketch(max_depth, **chosen).draw(ax)
